#pragma once

#include "compute/io/open_source.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace spamm::test {

using Rows = std::vector<std::vector<double>>;

Rows rowsOf(const MatrixSource& source);
std::string contentsOf(const std::filesystem::path& path);

/// A fixture with a folder of its own, which goes when the test ends.
class ScratchFolder : public testing::Test {
public:
    ScratchFolder();
    ~ScratchFolder() override;

    std::string pathOf(std::string_view name) const { return m_folder / name; }

    /// Returns the path.
    std::string save(std::string_view name, std::string_view bytes) const;

    std::vector<std::string> fileNames() const;

    static Rows read(const std::string& path, const ReadOptions& options = {});

    /// The message of the InputError, which must name the file.
    static std::string refusalOf(const std::string& path, const ReadOptions& options = {});

private:
    std::filesystem::path m_folder;
};

template <typename Case, typename Fixture = ScratchFolder>
// NOLINTNEXTLINE(misc-multiple-inheritance): this is how GoogleTest gives parameters to a fixture
struct ForEachCase : Fixture, testing::WithParamInterface<Case> {};

/// For cases that are rows of a table, each with a `name`.
inline constexpr auto byName = [](const auto& row) { return std::string(row.param.name); };

} // namespace spamm::test
