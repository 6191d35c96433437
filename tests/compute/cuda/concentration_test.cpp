#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"
#include "tests/support/tile_comparison.h"

#include <algorithm>
#include <cmath>

namespace spamm::test {
namespace {

class Concentration : public Gpu {
protected:
    double of(const Matrix& matrix, TileSize tile) const
    {
        return gpu()->normMap(*sourceOf(matrix), tile, Precision::Fp32, {}).concentration.value_or(NAN);
    }
};

TEST_F(Concentration, FindsAHeavyRowOrColumnWhereverItLies)
{
    for (const TileSize tile : allTileSizes) {
        const Index edge = edgeOf(tile);
        for (Index row = 2 * edge; row < 3 * edge; ++row) {
            Matrix matrix(3 * edge, 3 * edge, 1.0);
            std::ranges::fill(matrix.row(row).last(edge), 3.0);
            const double share = 9.0 / static_cast<double>(9 + edge - 1);
            ASSERT_DOUBLE_EQ(of(matrix, tile), share) << "row " << row << ", tile " << edge;
            ASSERT_DOUBLE_EQ(of(transposed(matrix), tile), share) << "column " << row << ", tile " << edge;
        }
    }
}

TEST_F(Concentration, FindsFewEntriesThoughEveryLineHasItsShare)
{
    for (const TileSize tile : allTileSizes) {
        Matrix matrix(256, 256);
        for (Index row = 0; row < matrix.rows(); ++row) {
            matrix(row, row) = 1.0;
            matrix(row, row ^ 5) = -1.0;
        }
        EXPECT_DOUBLE_EQ(of(matrix, tile), 1.0 / 2) << edgeOf(tile);
    }
}

TEST_F(Concentration, ExcusesEdgeTilesOfAThirdOrMore)
{
    EXPECT_NEAR(of(Matrix(64 + 12, 64 + 20, 1.0), TileSize::T32), 1.0 / 32, 1e-7);
    EXPECT_NEAR(of(Matrix(64, 64 + 2, 1.0), TileSize::T32), 1.0 / 6, 1e-7);
    EXPECT_NEAR(of(Matrix(64 + 1, 64, 1.0), TileSize::T32), 1.0 / 3, 1e-7);
}

TEST_F(Concentration, IgnoresOnlyWhatUnderflowLeaves)
{
    Matrix matrix(64, 64);
    matrix(40, 3) = 0x1p-148;
    EXPECT_EQ(of(matrix, TileSize::T32), 0.0);
    matrix(40, 3) = 0x1p-135;
    EXPECT_GE(of(matrix, TileSize::T32), 1.0);
}

// On its own, a share would be too small to split in the first case, and even enough to split in the second.
TEST_F(Concentration, AndSizeAreThoseOfTheWholeMatrixOnEveryDevice)
{
    for (const auto& [rows, peak] : {std::pair<Index, double>{1024, 1.0}, {4096, 1e3}}) {
        Matrix a = readAll(*generated("alg:cols=160,signs=random,noise=0.5,rows=" + std::to_string(rows)));
        a(5, 70) *= peak;
        const Problem problem{sourceOf(a), generated("alg:rows=160,cols=1024,signs=random,noise=0.5")};
        const auto analysis = std::make_shared<const Analysis>(gpu(), problem, Progress());
        EXPECT_TRUE(readAll(*productOf({analysis, {{3, gpu()}, SplitKind::Bands}, {}}).result) ==
                    readAll(*productOf({analysis, {}}).result))
            << rows;
    }
}

} // namespace
} // namespace spamm::test
