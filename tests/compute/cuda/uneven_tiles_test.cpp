#include "compute/cuda/kernels/split/evenness.h"
#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

#include <algorithm>
#include <cmath>

namespace spamm::test {
namespace {

using cuda::UnevenTiles;

constexpr UnevenTiles none{};
constexpr UnevenTiles oneInside{.inside = 1};

class Unevenness : public Gpu {
protected:
    UnevenTiles of(const Matrix& matrix, TileSize tile) const
    {
        return std::any_cast<UnevenTiles>(gpu()->normMap(*sourceOf(matrix), tile, Precision::Fp32, {}).deviceNotes);
    }
};

TEST_F(Unevenness, StartsWhereARowOrColumnHoldsASeventhWhereverItLies)
{
    for (const TileSize tile : allTileSizes) {
        const Index edge = edgeOf(tile);
        const double forASeventh = std::sqrt(static_cast<double>(edge - 1) / 6);
        for (Index row = 2 * edge; row < 3 * edge; ++row) {
            for (const auto& [factor, expected] : {std::pair{0.999, none}, {1.001, oneInside}}) {
                Matrix matrix(3 * edge, 3 * edge, 1.0);
                std::ranges::fill(matrix.row(row).last(edge), factor * forASeventh);
                ASSERT_EQ(of(matrix, tile), expected) << "row " << row << ", tile " << edge;
                ASSERT_EQ(of(transposed(matrix), tile), expected) << "column " << row << ", tile " << edge;
            }
        }
    }
}

TEST_F(Unevenness, ComesOfFewEntriesThoughEveryLineHasItsShare)
{
    const auto withEntriesInEachLine = [](Index entries) {
        Matrix matrix(256, 256);
        for (Index row = 0; row < matrix.rows(); ++row) {
            for (Index entry = 0; entry < entries; ++entry) {
                matrix(row, row ^ entry) = entry % 2 == 0 ? 1.0 : -1.0;
            }
        }
        return matrix;
    };
    for (const TileSize tile : allTileSizes) {
        const UnevenTiles diagonal{.inside = static_cast<int>(tilesAlong(256, tile))};
        EXPECT_EQ(of(withEntriesInEachLine(6), tile), diagonal) << edgeOf(tile);
        EXPECT_EQ(of(withEntriesInEachLine(8), tile), none) << edgeOf(tile);
    }
}

TEST_F(Unevenness, IsExcusedInEdgeTilesOfThreeLinesOrMore)
{
    EXPECT_EQ(of(Matrix(64 + 3, 64 + 20, 1.0), TileSize::T32), none);
    EXPECT_EQ(of(Matrix(64, 64 + 2, 1.0), TileSize::T32), UnevenTiles{.atEdges = 2});
    EXPECT_EQ(of(Matrix(64 + 1, 96, 1.0), TileSize::T32), UnevenTiles{.atEdges = 3});
}

TEST_F(Unevenness, IsIgnoredOnlyInWhatUnderflowLeaves)
{
    Matrix matrix(64, 64);
    matrix(40, 3) = 0x1p-148;
    EXPECT_EQ(of(matrix, TileSize::T32), none);
    matrix(40, 3) = 0x1p-135;
    EXPECT_EQ(of(matrix, TileSize::T32), oneInside);
}

} // namespace
} // namespace spamm::test
