#include "compute/sources/tile_pattern.h"
#include "tests/support/matrices.h"
#include "tests/support/tile_comparison.h"

#include <gmock/gmock.h>

#include <atomic>

namespace spamm::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

SparseGrid<double> example()
{
    return sparseOf(Matrix(3, 5, {0, 4, 0, 1, 2, /**/ 0, 0, 0, 0, 0, /**/ 3, 0, 0, 0, 5}));
}

TEST(SparseGrid, HoldsItsCellsInCompressedRows)
{
    const SparseGrid<double> grid = example();
    EXPECT_THAT(grid.starts(), ElementsAre(0, 3, 3, 5));
    EXPECT_THAT(grid.columns(), ElementsAre(1, 3, 4, 0, 4));
    EXPECT_EQ(grid(0, 3), 1);
    EXPECT_EQ(grid(0, 2), 0);
    EXPECT_EQ(grid(1, 0), 0);
    EXPECT_EQ(grid.largest(), 5);
    EXPECT_EQ(SparseGrid<double>(2, 2).largest(), 0);
}

TEST(SparseGrid, FindsTheCellsWithinSomeColumns)
{
    const SparseGrid<double> grid = example();
    EXPECT_THAT(grid.row(0).within(1, 3).values, ElementsAre(4, 1));
    EXPECT_THAT(grid.row(0).within(2, 99).cols, ElementsAre(3, 4));
    EXPECT_THAT(grid.row(0).within(2, 1).cols, IsEmpty());
    EXPECT_THAT(grid.row(1).within(0, 5).cols, IsEmpty());
}

TEST(SparseGrid, ErasesZeros)
{
    SparseGrid<double> grid = example();
    grid.valuesOf(0)[0] = 0;
    grid.valuesOf(2)[1] = 0;
    const Matrix cells = gridOf(grid);
    grid.eraseZeros();
    EXPECT_EQ(grid, sparseOf(cells));
}

TEST(SparseGrid, VisitsEveryRowOnce)
{
    for (const Index rows : {0, 1, 100'001}) {
        std::vector<std::atomic<int>> visits(rows);
        SparseGrid<double>(rows, 1).forEachRow([&](Index row) { ++visits[row]; });
        EXPECT_EQ(std::ranges::count(visits, 1, [](const std::atomic<int>& count) { return count.load(); }), rows);
    }
}

TEST(SparseGrid, IsTransposedRestrictedAndGathered)
{
    const Matrix cells = withHoles(decaying(37, 53, 1.0, 1), 1, 0.7, 2);
    const Block block{5, 7, 20, 30};
    EXPECT_EQ(transposed(sparseOf(cells)), sparseOf(transposed(cells)));
    EXPECT_EQ(restricted(sparseOf(cells), block), sparseOf(onlyWithin(cells, block)));
    EXPECT_EQ(gatheredRows(example(), std::vector<Index>{2, -1, 2}),
              sparseOf(Matrix(3, 5, {3, 0, 0, 0, 5, /**/ 0, 0, 0, 0, 0, /**/ 3, 0, 0, 0, 5})));
}

TEST(TilePattern, PoolsByTheLargestCell)
{
    EXPECT_EQ(pooled(example(), 2), sparseOf(Matrix(2, 3, {4, 1, 2, /**/ 3, 0, 5})));
    EXPECT_EQ(pooled(example(), 4), sparseOf(Matrix(1, 2, {4, 5})));
    EXPECT_EQ(pooled(example(), 1), example());
}

TEST(TilePattern, MapsTheOccupiedTiles)
{
    Matrix matrix(40, 70);
    matrix(0, 0) = matrix(15, 69) = matrix(39, 16) = 1;
    const SourcePtr source = sparseSourceOf(matrix);
    EXPECT_THAT(occupiedInRows(*source, TileSize::T16, Precision::Fp32), ElementsAre(2, 0, 1));
    EXPECT_EQ(occupiedMap(*source, TileSize::T32, Precision::Fp32, 7), sparseOf(Matrix(2, 3, {7, 0, 7, /**/ 7, 0, 0})));
}

TEST(TilePattern, RefusesAMapThatNoMachineHolds)
{
    EXPECT_THROW(occupiedMap(*generated("ones:n=16000000"), TileSize::T16, Precision::Fp32, 1), MemoryError);
}

TEST(TilePattern, CountsTheCellsOfAProductThatHaveAValidProduct)
{
    const SparseGrid<double> a = example();
    const SparseGrid<double> b = transposed(a);
    EXPECT_THAT(productCellsInRows(a, b, 0, {}), ElementsAre(2, 0, 2));
    EXPECT_THAT(productCellsInRows(a, b, 10, {}), ElementsAre(2, 0, 2)) << "a product at the threshold is valid";
    EXPECT_THAT(productCellsInRows(a, b, 17, {}), ElementsAre(0, 0, 1));
}

} // namespace
} // namespace spamm::test
