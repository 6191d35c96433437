#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace spamm::test {
namespace {

using Scale = std::function<double(Index row, Index col)>;

/// fp32 values, so that all error is the product's own.
Matrix randomEntries(Index rows, Index cols, double lowest, const Scale& scale, std::uint64_t seed)
{
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<double> uniform(lowest, 1.0);
    Matrix matrix(rows, cols);
    for (Index row = 0; row < rows; ++row) {
        for (Index col = 0; col < cols; ++col) {
            matrix(row, col) = roundedTo(Precision::Fp32, uniform(random) * scale(row, col));
        }
    }
    return matrix;
}

/// Powers of two from 2^−range to 2^range, in no order.
double scattered(Index key, Index range)
{
    return std::exp2(static_cast<double>(key * 7919 % 10007 % (2 * range + 1) - range));
}

/// The same product with its sums in the opposite order.
Problem withDepthReversed(const Problem& problem)
{
    const auto mirrored = [](Matrix matrix) {
        for (Index row = 0; row < matrix.rows(); ++row) {
            std::ranges::reverse(matrix.row(row));
        }
        return matrix;
    };
    return problemOf(mirrored(readAll(*problem.a)), transposed(mirrored(transposed(readAll(*problem.b)))),
                     problem.tile);
}

enum class Against { Sgemm, SgemmInItsWorseDirection };

class SplitAccuracy : public Gpu {
protected:
    /// fp32 may run on tensor cores only while no tile's error is more than twice what SGEMM leaves there.
    void expectNearSgemm(Index depth, double lowest, const Scale& scaleOfA, const Scale& scaleOfB,
                         Against against = Against::Sgemm) const
    {
        // Enough to fill the GPU. For smaller results cuBLAS cuts long sums into many short ones, which round less.
        constexpr Index side = 2048;
        Problem problem =
            problemOf(randomEntries(side, depth, lowest, scaleOfA, 1), randomEntries(depth, side, lowest, scaleOfB, 2));
        for (const TileSize tile : {TileSize::T16, TileSize::T32}) {
            problem.tile = tile;
            const auto multiplier = load({gpu(), problem, {}});
            multiplier->multiply(0.0, {}, {});
            const TileErrors ours = multiplier->compareWithExact({});
            const TileErrors sgemm = errorsOfSgemm(problem);
            const TileErrors other = against == Against::Sgemm ? sgemm : errorsOfSgemm(withDepthReversed(problem));

            double worst = 0.0;
            for (std::size_t cell = 0; cell < ours.cells().size(); ++cell) {
                const double squared = ours.cells()[cell].squaredError;
                const double ofSgemm = std::max(sgemm.cells()[cell].squaredError, other.cells()[cell].squaredError);
                ASSERT_TRUE(std::isfinite(squared));
                worst = std::max(worst, squared == 0.0 ? 0.0 : std::sqrt(squared / ofSgemm));
            }
            RecordProperty("worstRatioAtTile" + std::to_string(edgeOf(tile)), std::to_string(worst));
            EXPECT_GT(worst, 0.0);
            EXPECT_LE(worst, 2.0) << "tile " << edgeOf(tile);
        }
    }

private:
    TileErrors errorsOfSgemm(const Problem& problem) const
    {
        const auto multiplier = load({gpu(), problem, {}});
        multiplier->timeDense({});
        return multiplier->compareWithExact({});
    }
};

double flat(Index /*row*/, Index /*col*/)
{
    return 1.0;
}

TEST_F(SplitAccuracy, OnOneStep)
{
    expectNearSgemm(32, -1.0, flat, flat);
}

TEST_F(SplitAccuracy, OnALongSumOfOneSign)
{
    expectNearSgemm(4096, 0.0, flat, flat);
}

TEST_F(SplitAccuracy, OnEntriesOfScatteredMagnitudes)
{
    const Scale scale = [](Index row, Index col) { return scattered(row * 613 + col, 20); };
    expectNearSgemm(512, -1.0, scale, scale);
}

TEST_F(SplitAccuracy, WhereTinyColumnsMeetHugeRows)
{
    expectNearSgemm(
        512, -1.0, [](Index, Index col) { return scattered(col, 36); },
        [](Index row, Index) { return 1.0 / scattered(row, 36); });
}

// Here one or two entries make a tile's norm, and a few terms make those. Where SGEMM meets these terms last, it rounds
// them about once, and is several times closer than itself going the other way.
TEST_F(SplitAccuracy, OnSteepDecayIntoSubnormals)
{
    const Scale scale = [](Index row, Index col) { return std::pow(0.76, std::abs(row - col)); };
    expectNearSgemm(384, -1.0, scale, scale, Against::SgemmInItsWorseDirection);
}

TEST_F(SplitAccuracy, OnDecay)
{
    const Scale scale = [](Index row, Index col) { return std::pow(0.95, std::abs(row - col)); };
    expectNearSgemm(2048, -1.0, scale, scale);
}

TEST_F(SplitAccuracy, WhereEachEntryIsOneProduct)
{
    expectNearSgemm(384, -1.0, [](Index row, Index col) { return row == col ? 1.0 : 0.0; }, flat);
}

TEST_F(SplitAccuracy, NearOverflow)
{
    const Scale scale = [](Index, Index) { return 0x1p59; };
    expectNearSgemm(64, -1.0, scale, scale);
}

} // namespace
} // namespace spamm::test
