#pragma once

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
    void commit();

    /// Throws for this error number.
    [[noreturn]] void fail(int code) const;

private:
    std::filesystem::path m_name;
    std::filesystem::path m_target;    ///< At the end of the name's links.
    std::filesystem::path m_temporary; ///< Empty for a pipe, a device or /dev/stdout, which are written directly.
    std::FILE* m_file = nullptr;
};

/// For calling before the work. Throws InputError if an output is one of the inputs, is named twice, is a folder or
/// cannot be created.
void requireSafeOutputs(std::span<const std::filesystem::path> outputs, std::span<const std::filesystem::path> inputs);

} // namespace spamm
