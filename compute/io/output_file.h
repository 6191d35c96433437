#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string_view>

namespace spamm {

/// Writes beside its target and renames on commit(), so a full disk, a cancel or a kill leaves the old file whole.
/// Every failure throws std::system_error, naming the file.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path target);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view bytes);

    /// For formats that fill in a header afterwards. As fseek() and ftell(), which fail on a pipe.
    void seek(std::int64_t offset, int whence);
    std::int64_t position() const;

    void commit();

private:
    [[noreturn]] void fail(int code) const;

    std::filesystem::path m_target;
    std::filesystem::path m_temporary; ///< Empty for a pipe or a device, which is written directly.
    std::FILE* m_file = nullptr;
};

/// The same, for contents that are already in memory.
void writeFile(const std::filesystem::path& target, std::string_view bytes);

/// For calling before the work. Throws InputError if an output is one of the inputs, is named twice, is a folder or
/// lies in a folder that does not exist.
void requireSafeOutputs(std::span<const std::filesystem::path> outputs, std::span<const std::filesystem::path> inputs);

} // namespace spamm
