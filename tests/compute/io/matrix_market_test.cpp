#include "compute/sources/tile_pattern.h"
#include "tests/compute/io/scratch_folder.h"

#include <array>

namespace spamm::test {
namespace {

using testing::HasSubstr;

struct MatrixMarket : ScratchFolder {
    std::string saveAs(std::string_view kind, std::string_view body) const
    {
        return save("matrix.mtx", "%%MatrixMarket matrix " + std::string(kind) + "\n" + std::string(body));
    }
};

TEST_F(MatrixMarket, SumsRepeatedCoordinatesInAnyOrder)
{
    EXPECT_EQ(read(saveAs("coordinate real general", "2 3 5\n2 3 -1\n1 2 4\n1 1 0\n2 1 8\n1 2 0.5")),
              (Rows{{0, 4.5, 0}, {8, 0, -1}}));
}

TEST_F(MatrixMarket, ReadsIndicesOfEveryLength)
{
    constexpr Index columns = 15'987'642;
    for (Index index = columns; index > 0; index /= 10) {
        for (const std::string end : {"", " \t \t \t \r\n"}) {
            const std::string path = saveAs("coordinate pattern general",
                                            "1 " + std::to_string(columns) + " 1\n1 " + std::to_string(index) + end);
            double entry = 0.0;
            openSource(path, {}, {}).source->read({0, index - 1, 1, 1}, &entry, 1);
            EXPECT_EQ(entry, 1.0) << index;
        }
    }
}

TEST_F(MatrixMarket, MirrorsEitherTriangleButNotTheDiagonal)
{
    const Rows symmetric{{3, 5}, {5, 0}};
    EXPECT_EQ(read(saveAs("coordinate real symmetric", "2 2 2\n1 1 3\n2 1 5\n")), symmetric);
    EXPECT_EQ(read(saveAs("coordinate real symmetric", "2 2 2\n1 1 3\n1 2 5\n")), symmetric);
    EXPECT_EQ(read(saveAs("coordinate integer skew-symmetric", "2 2 1\n2 1 5\n")), (Rows{{0, -5}, {5, 0}}));
}

TEST_F(MatrixMarket, DoesNotDoubleEntriesThatBothTrianglesHold)
{
    EXPECT_EQ(read(saveAs("coordinate real symmetric", "3 3 4\n2 1 5\n1 2 5\n1 3 7\n2 2 1\n")),
              (Rows{{0, 5, 7}, {5, 1, 0}, {7, 0, 0}}));
}

TEST_F(MatrixMarket, ReadsPatternsAsOnes)
{
    EXPECT_EQ(read(saveAs("coordinate pattern general", "2 2 2\n1 2\n2 2\n")), (Rows{{0, 1}, {0, 1}}));
}

TEST_F(MatrixMarket, ReadsArraysDownTheColumns)
{
    EXPECT_EQ(read(saveAs("array real general", "2 3\n1\n2\n3\n4\n5\n6\n")), (Rows{{1, 3, 5}, {2, 4, 6}}));
    EXPECT_EQ(read(saveAs("array real symmetric", "2 2\n1\n2\n3\n")), (Rows{{1, 2}, {2, 3}}));
    EXPECT_EQ(read(saveAs("array real skew-symmetric", "3 3\n1\n2\n3\n")), (Rows{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
}

TEST_F(MatrixMarket, ReadsNumbersAsWritten)
{
    EXPECT_EQ(read(saveAs("coordinate integer general",
                          "1 5 5\n1 1 2.5\n1 2 0.5-101\n1 3 +1D2\n1.0e+00 4.0e+00 4e-320\n1 5 1e-999\n")),
              (Rows{{2.5, 0.5e-101, 100, 4e-320, 0}}));
}

TEST_F(MatrixMarket, KnowsItsBannerInAnyDressAndUnderAnyName)
{
    for (const char* banner : {"\uFEFF%%MatrixMarket matrix coordinate real symmetric\r\n\r\n% Å\r\n",
                               " %MATRIXMARKET MATRIX COORDINATE REAL SYMMETRIC\n",
                               "% MatrixMarket export\n%%MatrixMarket matrix coordinate double hermitian\n"}) {
        EXPECT_EQ(read(save("matrix.txt", std::string(banner) + " 2 2 1\r\n\r\n2\t1  6.\r\n")), (Rows{{0, 6}, {6, 0}}));
    }
}

TEST_F(MatrixMarket, SaysWhatItAssumedWithoutABanner)
{
    const OpenedSource opened = openSource(save("bare.mtx", "1 2 1\n1 2 3\n"), {}, {});
    EXPECT_EQ(rowsOf(*opened.source), (Rows{{0, 3}}));
    EXPECT_THAT(opened.notes, testing::ElementsAre(HasSubstr("no banner")));
}

TEST_F(MatrixMarket, KeepsAHugeSparseMatrixSparse)
{
    const SourcePtr source =
        openSource(saveAs("coordinate real general", "500000 500000 1\n400000 7 2\n"), {}, {}).source;
    double entry = 0.0;
    source->read({399999, 6, 1, 1}, &entry, 1);
    EXPECT_EQ(entry, 2.0);
    const std::vector<Index> occupied = occupiedInRows(*source, TileSize::T32, Precision::Fp64);
    EXPECT_EQ(std::reduce(occupied.begin(), occupied.end()), 1);
}

struct MarketFault {
    const char* name;
    const char* kind;
    const char* body;
    const char* message;
};

constexpr const char* general = "coordinate real general";
constexpr auto marketFaults = std::to_array<MarketFault>({
    {"Complex", "coordinate complex general", "1 1 1\n1 1 1\n", "has no imaginary part"},
    {"UnknownSymmetry", "coordinate real lower", "1 1 0\n", "line 1: the symmetry is \"lower\""},
    {"NoSizeLine", general, "% nothing\n", "before its size line"},
    {"ShortSizeLine", general, "2 2\n", "line 2: expected the Matrix Market size line"},
    {"NoRows", general, "0 2 0\n", "line 2: the matrix is empty"},
    {"TooManyRows", general, "16777217 1 0\n", "the limit is 16777216"},
    {"ZeroBased", general, "2 2 1\n0 1 5\n", "line 3: row index 0 is outside the range 1 to 2; Matrix Market indices"},
    {"ColumnOutOfRange", general, "3 2 1\n1 3 5\n", "line 3: column index 3"},
    {"FractionalIndex", general, "2 2 1\n1 1.5\n", "line 3: expected a column index"},
    {"MissingValue", general, "2 2 1\n1 1\n", "line 3: a value is missing"},
    {"DecimalComma", general, "2 2 1\n1 1 2,5\n", "line 3: \"2,5\" is not a number"},
    {"Infinity", general, "2 2 1\n1 1 -inf\n", "line 3: \"-inf\" is not a finite number"},
    {"SumOverflows", general, "1 1 2\n1 1 1e308\n1 1 1e308\n", "row 1, column 1 have no finite sum"},
    {"ImaginaryPart", general, "2 2 1\n1 1 5 6\n", "line 3: unexpected \"6\""},
    {"TooFew", general, "2 2 3\n1 1 5\n", "line 3: the file ends after 1 of the 3 entries"},
    {"TooMany", general, "2 2 1\n1 1 5\n2 2 5\n", "line 2: declares 1 entries, but the file holds more"},
    {"VastDeclaration", "array real general", "9000000 9000000\n1\n", "ends after 1 of the 81000000000000"},
    {"ArrayInRows", "array real general", "2 2\n1 2\n3 4\n", "line 3: unexpected \"2\""},
    {"OblongSymmetric", "coordinate real symmetric", "2 3 0\n", "must be square"},
    {"TrianglesDisagree", "coordinate real symmetric", "2 2 2\n1 2 5\n2 1 6\n", "(1, 2) is 5 and entry (2, 1) is 6"},
    {"SkewDiagonal", "coordinate real skew-symmetric", "2 2 1\n1 1 5\n", "line 3: a skew-symmetric matrix"},
});

using MatrixMarketFault = ForEachCase<MarketFault, MatrixMarket>;

TEST_P(MatrixMarketFault, IsRefusedWithItsCause)
{
    EXPECT_THAT(refusalOf(saveAs(GetParam().kind, GetParam().body)), HasSubstr(GetParam().message));
}

INSTANTIATE_TEST_SUITE_P(, MatrixMarketFault, testing::ValuesIn(marketFaults), byName);

} // namespace
} // namespace spamm::test
