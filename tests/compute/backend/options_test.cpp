#include "tests/compute/backend/backend_fixture.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm::test {
namespace {

/// In the gap below the median of the norms that are not zero, so that rounding cannot decide which tiles it drops.
double dropForHalfOf(const Matrix& tileNorms)
{
    const SparseGrid<double> stored = sparseOf(tileNorms);
    std::vector<double> norms(stored.values().begin(), stored.values().end());
    std::ranges::sort(norms);
    const auto gap = std::adjacent_find(norms.begin() + (std::ssize(norms) - 1) / 2, norms.end(),
                                        [](double low, double high) { return high > 1.0001 * low; });
    return gap == norms.end() ? infinity : 1.00005 * *gap;
}

/// Holds a product with a drop against the one without.
void expectDrop(const Operands& operands, ProductOptions options)
{
    DeviceResult undropped = operands.product(options);
    const TileSize tile = undropped.matrix->layout().tile;
    const ResultFigures ofWhole = undropped.figures;
    Matrix kept = resultOf(std::move(undropped));
    const Matrix norms = frobeniusNorms(kept, tile);
    EXPECT_EQ(ofWhole.storedTiles, sparseOf(norms).count());
    EXPECT_NEAR(ofWhole.norm, frobeniusNorm(kept), 1e-6 * ofWhole.norm);
    EXPECT_EQ(ofWhole.dropError, 0.0);

    options.drop = dropForHalfOf(norms);
    Matrix dropped(kept.rows(), kept.cols());
    for (Index row = 0; row < kept.rows(); ++row) {
        for (Index col = 0; col < kept.cols(); ++col) {
            if (norms(row / edgeOf(tile), col / edgeOf(tile)) < options.drop) {
                std::swap(kept(row, col), dropped(row, col));
            }
        }
    }
    DeviceResult product = operands.product(options);
    const ResultFigures figures = product.figures;
    EXPECT_GT(figures.storedTiles, 0);
    EXPECT_LT(figures.storedTiles, ofWhole.storedTiles);
    EXPECT_EQ(figures.storedTiles, sparseOf(frobeniusNorms(kept, tile)).count());
    EXPECT_NEAR(figures.norm, frobeniusNorm(kept), 1e-6 * figures.norm);
    EXPECT_NEAR(figures.dropError, frobeniusNorm(dropped), 1e-6 * figures.dropError);
    EXPECT_EQ(resultOf(std::move(product)), kept);
}

TEST_P(EveryBackend, DropsExactlyTheTilesBelowTheTolerance)
{
    for (const Precision precision : entryPrecisions) {
        for (const TileSize tile : allTileSizes) {
            const Problem problem = raggedProblem(tile, precision);
            SCOPED_TRACE(describe(problem));
            expectDrop(load(problem), {.threshold = Reference(problem).thresholdFor(0.8)});
        }
    }
}

TEST_P(EveryBackend, KeepsATileWhoseNormIsTheToleranceAndCanDropAll)
{
    // Every entry of the product is 32, so every tile has the norm 1024.
    const Operands operands = load(problemOf(Matrix(64, 32, 1.0), Matrix(32, 96, 1.0)));
    EXPECT_EQ(operands.product({.drop = 1024.0}).figures.storedTiles, 6);
    DeviceResult product = operands.product({.drop = 1024.001});
    EXPECT_EQ(product.figures.storedTiles, 0);
    EXPECT_EQ(product.figures.norm, 0.0);
    EXPECT_DOUBLE_EQ(product.figures.dropError, 1024.0 * std::sqrt(6.0));
    EXPECT_EQ(resultOf(std::move(product)), Matrix(64, 96));
}

TEST_P(EveryBackend, GivesSomeRowsTheBitsThatTheyHaveInTheWhole)
{
    const Problem matrices = problemOf(decaying(700, 150, 9.0, 40), decaying(150, 140, 6.0, 41));
    for (const Precision precision : entryPrecisions) {
        for (const TileSize tile : allTileSizes) {
            const Problem problem{matrices.a, matrices.b, tile, precision};
            const Operands operands = load(problem);
            ProductOptions options{.threshold = Reference(problem).thresholdFor(0.4)};
            const Matrix whole = operands.result(options);
            for (const Interval rows : {Interval{0, 128}, Interval{128, 256}, Interval{384, 316}}) {
                options.rows = rows;
                EXPECT_EQ(operands.result(options), onlyWithin(whole, {rows.first, 0, rows.count, whole.cols()}))
                    << describe(problem) << ", from row " << rows.first;
            }
        }
    }
}

TEST_P(EveryBackend, ReusesAResultThatGrowsAndShrinks)
{
    for (const Precision precision : entryPrecisions) {
        const Problem problem = raggedProblem(TileSize::T16, precision);
        const Reference reference(problem);
        const Operands operands = load(problem);
        const std::array<ProductOptions, 5> series{{{.threshold = reference.thresholdFor(0.02)},
                                                    {},
                                                    {.threshold = reference.thresholdFor(0.1), .drop = 20.0},
                                                    {.threshold = infinity},
                                                    {.threshold = reference.thresholdFor(0.4)}}};
        // Reading a result ends it, so each is read at the end of a series of its own.
        for (std::size_t last = 1; last < series.size(); ++last) {
            DeviceResult reused;
            for (const ProductOptions& options : std::span(series).first(last + 1)) {
                backend().multiply(*operands.a, *operands.b, options, reused, {});
            }
            DeviceResult fresh = operands.product(series[last]);
            EXPECT_EQ(reused.figures.storedTiles, fresh.figures.storedTiles);
            EXPECT_EQ(resultOf(std::move(reused)), resultOf(std::move(fresh))) << describe(problem) << ", " << last;
        }
    }
}

TEST_P(EveryBackend, ReusesTheResultOfAnotherShapeAndPrecision)
{
    DeviceResult result = load(raggedProblem(TileSize::T64, Precision::Fp64)).product({});
    const Reference reference(problemOf(decaying(200, 40, 3.0, 42), decaying(40, 33, 3.0, 43), TileSize::T16));
    const Operands operands = load(reference.problem());
    backend().multiply(*operands.a, *operands.b, {}, result, {});
    EXPECT_EQ(result.matrix->layout(), (MatrixLayout{200, 33, TileSize::T16, Precision::Fp32}));
    EXPECT_TRUE(isSumOfValidProducts(resultOf(std::move(result)), reference, 0.0));
}

TEST_P(EveryBackend, RefusesAResultAboveTheLimitAndGivesItInPanels)
{
    // The whole takes 16 MiB.
    constexpr Index mostBytes = Index{8} << 20;
    const Operands operands = load(problemOf(Matrix(2048, 1, 2.0), Matrix(1, 2048, 3.0)));
    DeviceResult result;
    const auto multiply = [&](ProductOptions options) {
        options.mostBytes = mostBytes;
        backend().multiply(*operands.a, *operands.b, options, result, {});
    };
    EXPECT_THROW(multiply({}), MemoryError);
    multiply({.threshold = infinity});
    multiply({.rows = Interval{256, 256}});
    EXPECT_EQ(resultOf(std::move(result)), onlyWithin(Matrix(2048, 2048, 6.0), {256, 0, 256, 2048}));
}

TEST_P(EveryBackend, RefusesAResultThatNoMemoryHolds)
{
    constexpr Index side = Index{1} << 19;
    const Operands operands =
        load(problemOf(Matrix(side, 1, 1.0), Matrix(1, side, 1.0), TileSize::T128, Precision::Fp16));
    backend().memory().restartPeak();
    const Index held = backend().memory().peak();
    EXPECT_THROW(operands.product({}), MemoryError);
    // A GPU lists its jobs to find out.
    EXPECT_LT(backend().memory().peak() - held, side * side * resultBytes(Precision::Fp16) / 256);
}

TEST_P(EveryBackend, CountsTheMemoryThatItHolds)
{
    constexpr Index bytesOfOne = Index{512} * 512 * 4;
    const auto held = [&] {
        backend().memory().restartPeak();
        return backend().memory().peak();
    };
    const Index before = held();
    Index whileHeld = 0;
    {
        const SourcePtr ones = generated("ones:n=512");
        const Operands operands = load({ones, ones});
        EXPECT_GE(held() - before, bytesOfOne);
        const DeviceResult product = operands.product({});
        whileHeld = held();
    }
    EXPECT_GE(whileHeld - before, 2 * bytesOfOne);
    EXPECT_GE(whileHeld - held(), 2 * bytesOfOne);
}

TEST_P(EveryBackend, TimesTheSameProductThatItComputes)
{
    for (const Precision precision : entryPrecisions) {
        for (const TileSize tile : allTileSizes) {
            const Problem problem = raggedProblem(tile, precision);
            // A product ties with this threshold, so a norm that came out lower would show.
            const double threshold = Reference(problem).thresholdFor(0.3);
            const Operands operands = load(problem);
            DeviceResult timed = operands.product({.threshold = threshold, .renewNorms = true});
            EXPECT_GT(timed.figures.seconds, 0.0);
            EXPECT_EQ(resultOf(std::move(timed)), operands.result({.threshold = threshold})) << describe(problem);
        }
    }
}

} // namespace
} // namespace spamm::test
