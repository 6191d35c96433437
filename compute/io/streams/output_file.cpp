#include "compute/io/streams/output_file.h"

#include "compute/core/errors.h"
#include "compute/io/text/number_text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <random>
#include <system_error>
#include <utility>

namespace spamm {

namespace fs = std::filesystem;

namespace {

/// Where a name leads.
struct Destination {
    fs::path file;                 ///< At the end of its links. It need not exist.
    std::optional<int> descriptor; ///< Set if this process has it open, as with /dev/stdout.

    /// A pipe, a device or a file that the shell has opened, none of which may be replaced.
    bool isWrittenInPlace() const
    {
        std::error_code ignored;
        return descriptor || fs::is_other(file, ignored);
    }
};

Destination destinationOf(const fs::path& name)
{
    constexpr int mostLinks = 40; // As in the kernel. A loop stays a link.
    std::error_code ignored;
    fs::path file = name;
    for (int links = 0; links < mostLinks && fs::is_symlink(file, ignored); ++links) {
        if (fs::equivalent(fs::absolute(file, ignored).parent_path(), "/proc/self/fd", ignored)) {
            return {file, static_cast<int>(parseCount(file.filename().string()).value_or(-1))};
        }
        file = file.parent_path() / fs::read_symlink(file, ignored);
    }
    return {file, fs::equivalent(file, "/dev/stdout", ignored) ? std::optional(STDOUT_FILENO) : std::nullopt};
}

/// Also through links, and for files that do not exist yet.
bool isSameFile(const fs::path& first, const fs::path& second)
{
    std::error_code ignored;
    const auto resolved = [&](const fs::path& name) {
        return fs::weakly_canonical(fs::absolute(destinationOf(name).file, ignored), ignored);
    };
    return fs::equivalent(first, second, ignored) || (!resolved(first).empty() && resolved(first) == resolved(second));
}

/// A copy of the descriptor shares its position, so what the shell appends to is appended to.
std::FILE* openCopyOf(int descriptor)
{
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    std::FILE* file = copy < 0 ? nullptr : fdopen(copy, "wb");
    if (copy >= 0 && !file) {
        close(copy);
    }
    return file;
}

} // namespace

OutputFile::OutputFile(fs::path target) : m_name(std::move(target))
{
    const Destination destination = destinationOf(m_name);
    m_target = destination.file;
    if (destination.isWrittenInPlace()) {
        m_file = destination.descriptor ? openCopyOf(*destination.descriptor) : std::fopen(m_target.c_str(), "wbe");
    } else {
        // Renaming would pass over a file's write protection.
        if (access(m_target.c_str(), W_OK) != 0 && errno != ENOENT) {
            fail(errno);
        }
        m_temporary = m_target.parent_path() / fmt::format(".spamm-{:08x}.part", std::random_device()());
        m_file = std::fopen(m_temporary.c_str(), "wbxe");
    }
    if (!m_file) {
        fail(errno);
    }
    std::error_code ignored;
    if (const fs::file_status old = fs::status(m_target, ignored); !m_temporary.empty() && fs::is_regular_file(old)) {
        fs::permissions(m_temporary, old.permissions(), ignored);
    }
}

OutputFile::~OutputFile()
{
    if (m_file) {
        std::fclose(m_file);
    }
    std::error_code ignored;
    fs::remove(m_temporary, ignored);
}

void OutputFile::fail(int code) const
{
    throw std::system_error(code, std::generic_category(), "cannot write " + m_name.string());
}

void OutputFile::write(std::string_view bytes)
{
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), m_file) != bytes.size()) {
        fail(errno);
    }
}

void OutputFile::commit()
{
    const bool replaces = !m_temporary.empty();
    if (std::fflush(m_file) != 0 || (replaces && fsync(fileno(m_file)) != 0) ||
        std::fclose(std::exchange(m_file, nullptr)) != 0 ||
        (replaces && std::rename(m_temporary.c_str(), m_target.c_str()) != 0)) {
        fail(errno);
    }
    m_temporary.clear();
}

void requireSafeOutputs(std::span<const fs::path> outputs, std::span<const fs::path> inputs)
{
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        const fs::path& output = outputs[index];
        const auto refuseIf = [&](bool wrong, std::string_view cause) {
            if (wrong) {
                throw InputError(fmt::format("cannot write {}: {}", output.string(), cause));
            }
        };
        std::error_code ignored;
        refuseIf(output.empty(), "the file name is empty");
        refuseIf(fs::is_directory(output, ignored), "it is a folder");
        const Destination destination = destinationOf(output);
        refuseIf(!fs::is_directory(fs::absolute(destination.file, ignored).parent_path(), ignored),
                 "its folder does not exist");
        for (const fs::path& input : inputs) {
            refuseIf(isSameFile(output, input), "it is one of the inputs; choose another name");
        }
        for (const fs::path& earlier : outputs.first(index)) {
            refuseIf(!destination.isWrittenInPlace() && isSameFile(output, earlier), "it is named for two outputs");
        }
        // Only trying tells: quotas, access lists and network file systems all have a say. A pipe would wait.
        try {
            if (!destination.isWrittenInPlace()) {
                const OutputFile trial(output);
            }
        } catch (const std::system_error& error) {
            throw InputError(error.what());
        }
    }
}

} // namespace spamm
