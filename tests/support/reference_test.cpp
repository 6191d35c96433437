#include "tests/support/reference.h"
#include "tests/support/tile_comparison.h"

#include <cmath>

namespace spamm::test {
namespace {

/// Each value alone in the corner of its own 16×16 tile, so that tiles multiply as the values do.
Matrix spreadOverTiles(const std::vector<double>& values)
{
    Matrix matrix(17, 17);
    for (Index at = 0; at < 4; ++at) {
        matrix(at / 2 * 16, at % 2 * 16) = values[at];
    }
    return matrix;
}

/// A = [4 −1; 0 2] and B = [3 1; 2 −5]. The products for (i,j) are (0,0): 12, −2; (0,1): 4, 5; (1,0): 0, 4 and
/// (1,1): 0, −10.
Reference workedCase()
{
    return Reference(problemOf(spreadOverTiles({4, -1, 0, 2}), spreadOverTiles({3, 1, 2, -5}), TileSize::T16));
}

TEST(Reference, MultipliesDenseMatrices)
{
    EXPECT_EQ(denseProduct(Matrix(2, 3, {1, 2, 3, 4, 5, 6}), Matrix(3, 2, {1, 0, -1, 2, 0, 3})),
              Matrix(2, 2, {-1, 13, -1, 28}));
}

TEST(Reference, NormsAreFrobeniusNormsOfRoundedEntriesTo24Bits)
{
    const auto normOf = [](double x, double y, Precision precision) {
        return Reference(problemOf(Matrix(1, 2, {x, y}), Matrix(2, 1), TileSize::T16, precision)).normsA()(0, 0);
    };
    EXPECT_EQ(normOf(3, -4, Precision::Fp64), 5.0);
    EXPECT_EQ(normOf(1, 1, Precision::Fp64), 0x1.6a09e6p0);
    EXPECT_EQ(normOf(2049, 0, Precision::Fp16), 2048.0);
    EXPECT_EQ(normOf(3 * 0x1p-400, 4 * 0x1p-400, Precision::Fp64), 5 * 0x1p-400);
    EXPECT_EQ(normOf(1e-151, 0, Precision::Fp64), 0.0);
    EXPECT_EQ(workedCase().normsA(), Matrix(2, 2, {4, 1, 0, 2}));
}

TEST(Reference, ThresholdIsTheProductOfTheTargetsRank)
{
    const Reference reference = workedCase();
    EXPECT_EQ(reference.positiveProducts(), (std::vector<double>{12, 10, 5, 4, 4, 2}));
    EXPECT_EQ(reference.thresholdFor(0.001), 12.0);
    EXPECT_EQ(reference.thresholdFor(0.32), 5.0);
    EXPECT_EQ(reference.thresholdFor(0.5), 4.0);
    EXPECT_EQ(reference.thresholdFor(1.0), 2.0);
    EXPECT_EQ(Reference(problemOf(Matrix(1, 1), Matrix(1, 1))).thresholdFor(1.0), 0.0);
}

TEST(Reference, WorkloadCountsTiesButNeverZeros)
{
    EXPECT_EQ(workedCase().workload(4.0), Grid<std::int32_t>(2, 2, {1, 2, 1, 1}));
    EXPECT_EQ(workedCase().workload(0.0), Grid<std::int32_t>(2, 2, {2, 2, 1, 1}));
}

TEST(Reference, ProductAddsTheValidTilesOnly)
{
    EXPECT_EQ(workedCase().product(5.0), spreadOverTiles({12, 5, 0, -10}));
    EXPECT_EQ(workedCase().product(0.0), spreadOverTiles({10, 9, 4, -10}));
    EXPECT_EQ(workedCase().magnitudes(0.0), spreadOverTiles({14, 9, 4, 10}));
}

TEST(Reference, SkippedProductsCancelInTheErrorButNotInItsBound)
{
    const Reference reference = workedCase();
    EXPECT_EQ(reference.bounds(5.0), Matrix(2, 2, {2, 4, 4, 0}));
    EXPECT_EQ(reference.errorBound(5.0), 6.0);
    EXPECT_EQ(reference.skippingError(5.0), 6.0);
    EXPECT_DOUBLE_EQ(reference.errorBound(13.0), std::sqrt(14 * 14 + 9 * 9 + 4 * 4 + 10 * 10));
    EXPECT_DOUBLE_EQ(reference.skippingError(13.0), std::sqrt(10 * 10 + 9 * 9 + 4 * 4 + 10 * 10));
}

TEST(Matrices, SparseGridsKeepTheCellsThatAreNotZero)
{
    const Matrix matrix(3, 2, {0, 5, 0, 0, -1, 2});
    EXPECT_EQ(sparseOf(matrix), SparseGrid<double>(2, {0, 1, 1, 3}, {1, 0, 1}, {5, -1, 2}));
    EXPECT_EQ(gridOf(sparseOf(matrix)), matrix);
    EXPECT_EQ(onlyWithin(matrix, {1, 1, 2, 1}), Matrix(3, 2, {0, 0, 0, 0, 0, 2}));
}

TEST(TileComparison, NoticesAWrongTileHoweverSmall)
{
    const Reference reference(
        problemOf(spreadOverTiles({1, 0, 0, 1e-9}), spreadOverTiles({1, 0, 0, 1e-9}), TileSize::T16));
    EXPECT_TRUE(isSumOfValidProducts(spreadOverTiles({1, 0, 0, 1e-18}), reference, 0.0));
    EXPECT_FALSE(isSumOfValidProducts(spreadOverTiles({1, 0, 0, 0}), reference, 0.0));
    EXPECT_FALSE(isSumOfValidProducts(spreadOverTiles({1, 0, 0, 1e-18}), reference, 0.5));
    EXPECT_FALSE(isSumOfValidProducts(spreadOverTiles({1, 0, 0, std::nan("")}), reference, 0.0));
    EXPECT_FALSE(isSumOfValidProducts(Matrix(17, 16), reference, 0.0));
}

} // namespace
} // namespace spamm::test
