#include "compute/io/output_file.h"

#include "compute/core/errors.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace spamm {

namespace fs = std::filesystem;

namespace {

/// Also through links, and for files that do not exist yet.
bool isSameFile(const fs::path& first, const fs::path& second)
{
    std::error_code ignored;
    const fs::path resolved = fs::weakly_canonical(fs::absolute(first, ignored), ignored);
    return fs::equivalent(first, second, ignored) ||
           (!resolved.empty() && resolved == fs::weakly_canonical(fs::absolute(second, ignored), ignored));
}

} // namespace

OutputFile::OutputFile(fs::path target) : m_target(std::move(target))
{
    std::error_code ignored;
    const fs::file_status old = fs::status(m_target, ignored);
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        m_file = std::fopen(m_target.c_str(), "wbe");
    } else {
        // Renaming would replace a link rather than its file, and would pass over a file's write protection.
        if (fs::exists(old) && fs::is_symlink(m_target, ignored)) {
            m_target = fs::canonical(m_target);
        }
        if (fs::exists(old) && access(m_target.c_str(), W_OK) != 0) {
            fail(errno);
        }
        m_temporary = m_target.parent_path() / fmt::format(".spamm-{:08x}.part", std::random_device()());
        m_file = std::fopen(m_temporary.c_str(), "wbxe");
    }
    if (!m_file) {
        fail(errno);
    }
    if (fs::is_regular_file(old)) {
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
    throw std::system_error(code, std::generic_category(), "cannot write " + m_target.string());
}

void OutputFile::write(std::string_view bytes)
{
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), m_file) != bytes.size()) {
        fail(errno);
    }
}

void OutputFile::seek(std::int64_t offset, int whence)
{
    if (std::fseek(m_file, offset, whence) != 0) {
        fail(errno);
    }
}

std::int64_t OutputFile::position() const
{
    const std::int64_t offset = std::ftell(m_file);
    if (offset < 0) {
        fail(errno);
    }
    return offset;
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

void writeFile(const fs::path& target, std::string_view bytes)
{
    OutputFile file(target);
    file.write(bytes);
    file.commit();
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
        refuseIf(!fs::is_directory(fs::absolute(output, ignored).parent_path(), ignored), "its folder does not exist");
        for (const fs::path& input : inputs) {
            refuseIf(isSameFile(output, input), "it is one of the inputs; choose another name");
        }
        for (const fs::path& earlier : outputs.first(index)) {
            refuseIf(!fs::is_other(output, ignored) && isSameFile(output, earlier), "it is named for two outputs");
        }
    }
}

} // namespace spamm
