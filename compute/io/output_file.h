#pragma once

#include <cstdio>
#include <filesystem>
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

private:
    std::filesystem::path m_target;
    std::filesystem::path m_temporary;
    std::FILE* m_file = nullptr;
};

/// The same, for contents that are already in memory.
void writeFile(const std::filesystem::path& target, std::string_view bytes);

} // namespace spamm
