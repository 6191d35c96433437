#include "tests/compute/io/scratch_folder.h"

#include <cmath>

namespace spamm::test {
namespace {

using testing::HasSubstr;

/// Of [[1, 0, 4], [2, 0, 0], [0, 0, 3]].
template <typename Integer = std::int64_t>
struct ElsiFile {
    static constexpr Integer unset = -910910;

    std::vector<Integer> header{170915, unset, 0, 3, 2, 4};
    std::vector<Integer> starts{1, 3, 3};
    std::vector<std::int32_t> rows{1, 2, 3, 1};
    std::vector<double> values{1, 2, 3, 4};

    std::string bytes()
    {
        const auto bytesOf = [](const auto& array) {
            return std::string(reinterpret_cast<const char*>(array.data()), std::span(array).size_bytes());
        };
        header.resize(16, unset);
        return bytesOf(header) + bytesOf(starts) + bytesOf(rows) + bytesOf(values);
    }
};

using Elsi = ScratchFolder;

TEST_F(Elsi, IsReadByColumnsAndStaysSparse)
{
    for (const std::string& bytes : {ElsiFile<>().bytes(), ElsiFile<std::int32_t>().bytes()}) {
        const SourcePtr source = openSource(save("H.csc", bytes), {}, {}).source;
        EXPECT_EQ(rowsOf(*source), (Rows{{1, 0, 4}, {2, 0, 0}, {0, 0, 3}}));
        EXPECT_TRUE(source->isSparse());
    }
}

TEST_F(Elsi, ARankHoldsOnlyItsRows)
{
    ElsiFile<> file{
        .header = {170915, 0, 0, 40, 2, 4}, .starts = std::vector<std::int64_t>(40, 3), .rows = {1, 40, 33, 2}};
    file.starts.front() = 1;
    const SourcePtr source = openSource(save("H.csc", file.bytes()), {.part = {1, 2}}, {}).source;
    EXPECT_EQ(source->countNonzeros(), 2);
    EXPECT_EQ(readAll(*source)(39, 0), 2);
    EXPECT_EQ(readAll(*source)(32, 39), 3);
}

TEST_F(Elsi, RefusesWhatIsNoSoundRealMatrix)
{
    const auto refusalFor = [this](ElsiFile<> file) { return refusalOf(save("H.csc", file.bytes())); };
    EXPECT_THAT(refusalFor({.header = {170915, 0, 1, 3, 2, 4}}), HasSubstr("complex"));
    EXPECT_THAT(refusalFor({.header = {170915, 0, 0, 3, 2, 10}}), HasSubstr("declares 10 entries in 3 rows"));
    EXPECT_THAT(refusalFor({.header = {170915, 0, 0, 1'000'000, 2, 1'000'000'000'000}}), HasSubstr("truncated"));
    EXPECT_THAT(refusalFor({.starts = {1, 4, 3}}), HasSubstr("starts of its columns"));
    EXPECT_THAT(refusalFor({.starts = {1, 3, 6}}), HasSubstr("starts of its columns"));
    EXPECT_THAT(refusalFor({.rows = {1, 2, 3, 0}}), HasSubstr("column 3 has row 0"));
    EXPECT_THAT(refusalFor({.values = {1, NAN, 3, 4}}), HasSubstr("element (2, 1) is not a finite"));
    EXPECT_THAT(refusalFor({.values = {1, 2, 3}}), HasSubstr("truncated"));
    EXPECT_THAT(refusalFor({.values = {1, 2, 3, 4, 5}}), HasSubstr("more bytes follow"));
}

} // namespace
} // namespace spamm::test
