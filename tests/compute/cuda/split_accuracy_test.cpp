#include "compute/matrix/measuring/reference.h"
#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace spamm::test {
namespace {

using testing::HasSubstr;
using Scale = std::function<double(Index row, Index col)>;

/// What a scale is multiplied by: a random number from `lowest` to 1, with a random sign or not.
struct Noise {
    double lowest = 0.0;
    bool signs = true;
};

/// fp32 values, so that all error is the product's own.
Matrix randomEntries(Index rows, Index cols, Noise noise, const Scale& scale, std::uint64_t seed)
{
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<double> uniform(noise.lowest, 1.0);
    Matrix matrix(rows, cols);
    for (Index row = 0; row < rows; ++row) {
        for (Index col = 0; col < cols; ++col) {
            const double sign = noise.signs && random() % 2 == 0 ? -1.0 : 1.0;
            matrix(row, col) = roundedTo(Precision::Fp32, sign * uniform(random) * scale(row, col));
        }
    }
    return matrix;
}

Problem randomProblem(const Shape& shape, Noise noise, const Scale& scaleOfA, const Scale& scaleOfB)
{
    return problemOf(randomEntries(shape.m, shape.k, noise, scaleOfA, 1),
                     randomEntries(shape.k, shape.n, noise, scaleOfB, 2));
}

/// Powers of two from 2^−range to 2^range, in no order.
double scattered(Index key, Index range)
{
    return std::exp2(static_cast<double>(key * 7919 % 10007 % (2 * range + 1) - range));
}

double flat(Index /*row*/, Index /*col*/)
{
    return 1.0;
}

Scale decay(double rate)
{
    return [rate](Index row, Index col) { return std::pow(rate, std::abs(row - col)); };
}

Grid<double> squaredErrorsOfTiles(const Matrix& approx, const Matrix& exact, TileSize tile)
{
    Grid<double> squares(tilesAlong(exact.rows(), tile), tilesAlong(exact.cols(), tile));
    for (Index row = 0; row < exact.rows(); ++row) {
        for (Index col = 0; col < exact.cols(); ++col) {
            const double error = approx(row, col) - exact(row, col);
            squares(row / edgeOf(tile), col / edgeOf(tile)) += error * error;
        }
    }
    return squares;
}

struct Outcome {
    std::string arithmetic;
    double worstRatio = 0.0; ///< Of a tile's error to SGEMM's there.
};

/// fp32 may be split into bf16 parts only where no tile's error is more than twice what SGEMM leaves there.
class SplitAccuracy : public Gpu {
protected:
    static constexpr std::string_view split = "six bf16 products";
    static constexpr std::string_view corrected = "fp64 sums where tiles are uneven";
    static constexpr std::string_view roundedOnce = "rounded once";

    void SetUp() override
    {
        Gpu::SetUp();
        const Problem ones{generated("ones:n=32"), generated("ones:n=32")};
        if (!IsSkipped() &&
            productOf(measurementOn(alwaysSplit(), ones)).figures.arithmetic == "fp32 fused multiply-add") {
            GTEST_SKIP() << "only Hopper splits fp32";
        }
    }

    static DevicePtr alwaysSplit() { return makeCudaDevice({.kernels = CudaKernels::AlwaysSplit}); }

    static Outcome outcomeOf(const DevicePtr& backend, const Problem& problem)
    {
        const Matrix exact =
            readAll(*productOf(measurementOn(backend, {problem.a, problem.b, problem.tile, Precision::Fp64})).result);
        const auto analysis = std::make_shared<const Analysis>(backend, problem, Progress());
        const ProductOutcome product = productOf({analysis, {}});
        const LoadedOperands operands = loadOperands(*backend, problem, analysis->maps(), {});
        const std::unique_ptr<DenseProduct> dense =
            backend->instruments().baselines().dense(*operands.a, *operands.b, {});
        dense->run({});
        const Grid<double> ours = squaredErrorsOfTiles(readAll(*product.result), exact, problem.tile);
        const Grid<double> sgemm = squaredErrorsOfTiles(dense->result(), exact, problem.tile);

        Outcome outcome{product.figures.arithmetic};
        for (std::size_t cell = 0; cell < ours.cells().size(); ++cell) {
            const double squared = ours.cells()[cell];
            EXPECT_TRUE(std::isfinite(squared));
            if (squared != 0.0) {
                outcome.worstRatio = std::max(outcome.worstRatio, std::sqrt(squared / sgemm.cells()[cell]));
            }
        }
        return outcome;
    }

    /// At every tile size. `atTile32` names the kernel that must be chosen there, lest all cases test the same one.
    void expectNearSgemm(Problem problem, std::optional<std::string_view> atTile32)
    {
        for (const TileSize tile : allTileSizes) {
            problem.tile = tile;
            SCOPED_TRACE(fmt::format("{}×{}×{}, tile {}", problem.a->rows(), problem.a->cols(), problem.b->cols(),
                                     edgeOf(tile)));
            const auto [arithmetic, worstRatio] = outcomeOf(gpu(), problem);
            const bool isSplit = arithmetic.find(split) != std::string::npos;
            EXPECT_GT(worstRatio, 0.0);
            EXPECT_LE(worstRatio, isSplit ? 2.0 : 1.001) << arithmetic;
            if (atTile32 && tile == TileSize::T32) {
                EXPECT_THAT(arithmetic, HasSubstr(*atTile32));
            }
            double& worst = isSplit ? m_worstSplit : m_worstRoundedOnce;
            worst = std::max(worst, worstRatio);
            RecordProperty(isSplit ? "worstSplit" : "worstRoundedOnce", std::to_string(worst));
        }
    }

    /// For data on which the choice of kernel is what keeps the error down.
    void expectSplitAvoided(const Problem& problem)
    {
        expectNearSgemm(problem, roundedOnce);
        const double ifSplit = outcomeOf(alwaysSplit(), problem).worstRatio;
        RecordProperty("ifSplit", std::to_string(ifSplit));
        EXPECT_GT(ifSplit, 2.0);
    }

private:
    double m_worstSplit = 0.0;
    double m_worstRoundedOnce = 0.0;
};

TEST_F(SplitAccuracy, OnShortSums)
{
    for (const Index depth : {1, 4, 32, 128, 140}) {
        expectNearSgemm(randomProblem({1024, depth, 1024}, {}, flat, flat), depth < 128 ? roundedOnce : split);
    }
    expectNearSgemm(randomProblem({1024, 129, 1024}, {}, flat, flat), corrected);
}

TEST_F(SplitAccuracy, OnSumsOfOneSignAsLongAsMayBeSplit)
{
    for (const Shape& shape : {Shape{1152, 1152, 1152}, Shape{1456, 1456, 1456}, Shape{2176, 2176, 2176},
                               Shape{3072, 3072, 3072}, Shape{128, 1024, 8192}, Shape{4096, 1024, 256}}) {
        expectNearSgemm(randomProblem(shape, {.signs = false}, flat, flat), split);
    }
}

TEST_F(SplitAccuracy, OnSumsOfOneSignThatCublasCutsUp)
{
    expectNearSgemm(randomProblem({768, 768, 768}, {.signs = false}, flat, flat), roundedOnce);
    expectSplitAvoided(randomProblem({384, 4096, 384}, {.signs = false}, flat, flat));
}

TEST_F(SplitAccuracy, OnTilesOfScatteredMagnitudes)
{
    const Scale scale = [](Index row, Index col) { return scattered(row / 32 * 613 + col / 32, 36); };
    expectNearSgemm(randomProblem({2048, 512, 2048}, {}, scale, scale), split);
}

TEST_F(SplitAccuracy, OnEntriesOfScatteredMagnitudes)
{
    for (const Index range : {1, 2, 4, 8, 20, 40}) {
        const Scale scale = [range](Index row, Index col) { return scattered(row * 613 + col, range); };
        for (const Noise noise : {Noise{}, Noise{0.98, false}}) {
            expectNearSgemm(randomProblem({1024, 128, 1024}, noise, scale, scale), std::nullopt);
        }
    }
}

// The tensor cores cut the low bits off each small term, and with one sign these losses add up.
TEST_F(SplitAccuracy, OnBlocksOfLargeAndSmallEntriesOfOneSign)
{
    for (const double share : {0.2, 0.3, 0.35, 0.45, 0.6}) {
        for (const double small : {1e-4, 1e-6}) {
            const Scale scale = [=](Index row, Index col) {
                std::minstd_rand random((row * 256 + col + 1) * (col + 7 * row + 1));
                random.discard(2);
                const double size = std::bernoulli_distribution(share)(random) ? 1.0 : small;
                return row % 256 / 32 == col % 256 / 32 ? size : 0.0;
            };
            for (const double lowest : {0.0, 0.98}) {
                expectNearSgemm(randomProblem({1024, 256, 1024}, {lowest, false}, scale, scale), std::nullopt);
            }
        }
    }
}

TEST_F(SplitAccuracy, WhereAFewRowsAndColumnsOutweighTheRest)
{
    expectSplitAvoided(randomProblem(
        {2048, 128, 2048}, {}, [](Index row, Index) { return scattered(row, 24); },
        [](Index, Index col) { return scattered(col + 5, 24); }));
}

TEST_F(SplitAccuracy, WhereTinyColumnsMeetHugeRows)
{
    for (const Index run : {1, 32}) {
        expectNearSgemm(randomProblem(
                            {1024, 512, 1024}, {}, [run](Index, Index col) { return scattered(col / run, 36); },
                            [run](Index row, Index) { return 1.0 / scattered(row / run, 36); }),
                        run == 1 ? roundedOnce : split);
    }
}

// Away from the diagonal SGEMM meets the largest terms last, which is where it rounds least.
TEST_F(SplitAccuracy, OnDecayOfEverySteepness)
{
    for (const double rate : {0.85, 0.9, 0.93, 0.94, 0.95, 0.97}) {
        for (const Noise noise : {Noise{}, Noise{0.5}, Noise{0.98, false}}) {
            expectNearSgemm(randomProblem({1024, 384, 1024}, noise, decay(rate), decay(rate)), std::nullopt);
        }
    }
}

TEST_F(SplitAccuracy, OnSteepDecayIntoSubnormals)
{
    expectSplitAvoided(randomProblem({2048, 384, 2048}, {}, decay(0.76), decay(0.76)));
}

TEST_F(SplitAccuracy, OnGentleDecayIntoSubnormals)
{
    const SourcePtr headline = generated("exp:n=8192,v=0.985,signs=random,noise=0.5");
    expectNearSgemm({headline, headline}, split);
    expectNearSgemm(randomProblem({8192, 256, 1024}, {0.5}, decay(0.985), decay(0.985)), split);
}

TEST_F(SplitAccuracy, OnTheFewEntriesOfACornerTile)
{
    for (const Index corner : {1, 2, 4, 8}) {
        expectNearSgemm(randomProblem({1024 + corner, 256, 1024 + corner}, {0.5}, flat, flat),
                        corner < 4 ? corrected : split);
    }
}

// From a peak that just makes its tile uneven, through those that just spoil a tile of C, to one that is all of it.
TEST_F(SplitAccuracy, WhereAFewTilesHaveAPeak)
{
    for (const double height : {6.0, 20.0, 1e3, 1e6}) {
        for (const double around : {1.0, 0.1, 0.03, 1e-3}) {
            const Scale scale = [=](Index row, Index col) {
                return row / 128 != 1 || col / 128 != 1 ? 1.0 : around * (row == 200 && col == 200 ? height : 1.0);
            };
            for (const Noise noise : {Noise{0.9}, Noise{0.98, false}}) {
                expectNearSgemm(randomProblem({1024, 384, 1024}, noise, scale, scale), std::nullopt);
            }
        }
    }
}

TEST_F(SplitAccuracy, AnUnevenTileChangesOnlyTheTilesThatItSpoils)
{
    constexpr Index peakRow = 300;
    constexpr Index peakCol = 700;
    Problem problem = randomProblem(
        {1024, 257, 1024}, {0.5}, [](Index row, Index col) { return row == peakRow && col == 70 ? 1e3 : 1.0; },
        [](Index row, Index col) { return row == 200 && col == peakCol ? 1e3 : 1.0; });
    for (const TileSize tile : allTileSizes) {
        problem.tile = tile;
        const auto resultOn = [&](const DevicePtr& device, Precision precision) {
            return readAll(*productOf(measurementOn(device, {problem.a, problem.b, tile, precision})).result);
        };
        const Matrix withFp64Sums = resultOn(makeCudaDevice({.kernels = CudaKernels::Patches}), Precision::Fp64);
        const Matrix allSplit = resultOn(alwaysSplit(), Precision::Fp32);
        Matrix expected = allSplit;
        for (Index row = 0; row < expected.rows(); ++row) {
            for (Index col = 0; col < expected.cols(); ++col) {
                if (row / edgeOf(tile) == peakRow / edgeOf(tile) || col / edgeOf(tile) == peakCol / edgeOf(tile)) {
                    expected(row, col) = roundedTo(Precision::Fp32, withFp64Sums(row, col));
                }
            }
        }
        EXPECT_FALSE(expected == allSplit) << edgeOf(tile);
        EXPECT_TRUE(resultOn(gpu(), Precision::Fp32) == expected) << edgeOf(tile);
    }
}

TEST_F(SplitAccuracy, WhereEachEntryIsOneProduct)
{
    const Scale diagonal = [](Index row, Index col) { return row == col ? 1.0 : 0.0; };
    expectNearSgemm(randomProblem({1024, 1024, 1024}, {0.5}, diagonal, flat), roundedOnce);
}

TEST_F(SplitAccuracy, NearOverflow)
{
    const Scale scale = [](Index, Index) { return 0x1p59; };
    expectNearSgemm(randomProblem({1024, 128, 1024}, {}, scale, scale), roundedOnce);
}

} // namespace
} // namespace spamm::test
