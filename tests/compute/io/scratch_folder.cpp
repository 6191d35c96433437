#include "tests/compute/io/scratch_folder.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace spamm::test {

Rows rowsOf(const MatrixSource& source)
{
    const Grid<double> entries = readAll(source);
    Rows rows;
    for (Index row = 0; row < entries.rows(); ++row) {
        rows.emplace_back(entries.row(row).begin(), entries.row(row).end());
    }
    return rows;
}

std::string contentsOf(const std::filesystem::path& path)
{
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return contents.str();
}

ScratchFolder::ScratchFolder()
{
    std::string pattern = std::filesystem::temp_directory_path() / "spamm-test-XXXXXX";
    if (!mkdtemp(pattern.data())) {
        throw std::system_error(errno, std::generic_category(), pattern);
    }
    m_folder = pattern;
}

ScratchFolder::~ScratchFolder()
{
    std::error_code ignored;
    std::filesystem::remove_all(m_folder, ignored);
}

std::string ScratchFolder::save(std::string_view name, std::string_view bytes) const
{
    std::ofstream(pathOf(name), std::ios::binary) << bytes;
    return pathOf(name);
}

std::vector<std::string> ScratchFolder::fileNames() const
{
    std::vector<std::string> names;
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(m_folder)) {
        names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
}

Rows ScratchFolder::read(const std::string& path, const ReadOptions& options)
{
    return rowsOf(*openSource(path, options, {}).source);
}

std::string ScratchFolder::refusalOf(const std::string& path, const ReadOptions& options)
{
    try {
        const Rows rows = read(path, options);
        return "was read as " + testing::PrintToString(rows);
    } catch (const InputError& error) {
        EXPECT_THAT(error.what(), testing::StartsWith(path));
        return error.what();
    }
}

} // namespace spamm::test
