#include "tests/compute/backend/backend_fixture.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm::test {
namespace {

void expectCurve(const Operands& operands, const Reference& reference, const std::vector<double>& thresholds)
{
    SCOPED_TRACE(describe(reference.problem()));
    const std::vector<double> errors = operands.skippingErrors(thresholds);
    ASSERT_EQ(errors.size(), thresholds.size());
    const double tolerance = reference.problem().precision == Precision::Fp64 ? 1e-12 : 1e-3;
    for (std::size_t point = 0; point < errors.size(); ++point) {
        const double expected = reference.skippingError(thresholds[point]);
        EXPECT_NEAR(errors[point], expected, tolerance * expected) << "threshold " << thresholds[point];
    }
}

TEST_P(EveryBackend, ComparesRegionByRegion)
{
    // Each of the two results has tiles that the other lacks.
    const SourcePtr b = sourceOf(withHoles(decaying(140, 300, 6.0, 20), 32, 0.5, 21));
    const SourcePtr ofApprox = sourceOf(withHoles(decaying(290, 140, 6.0, 22), 64, 0.6, 23));
    const SourcePtr ofExact = sourceOf(withHoles(decaying(290, 140, 6.0, 22), 64, 0.6, 24));
    for (const TileSize tile : allTileSizes) {
        for (const Precision precision : {Precision::Fp32, Precision::Fp64, Precision::Fp16}) {
            const Problem problem{ofApprox, b, tile, precision};
            SCOPED_TRACE(describe(problem));
            DeviceResult approx = load(problem).product({.threshold = 0.5});
            DeviceResult exact = load({ofExact, b, tile, Precision::Fp64}).product({});
            const auto compare = [&](const Block& region, std::span<RowCells<double>> tileErrors) {
                return backend().instruments().compare(*approx.matrix, *exact.matrix, region, tileErrors, {});
            };
            std::vector<RowCells<double>> tileErrors(problem.tiles().m);
            ErrorSums sums;
            for (const Block& region : {Block{0, 0, 128, 300}, Block{128, 0, 162, 256}, Block{128, 256, 162, 44}}) {
                sums.add(compare(region, tileErrors));
            }
            EXPECT_NEAR(compare({0, 0, 290, 300}, {}).squaredError, sums.squaredError, 1e-12 * sums.squaredError);
            expectErrors(sums, {std::move(tileErrors), problem.tiles().n}, resultOf(std::move(approx)),
                         resultOf(std::move(exact)), tile);
        }
    }
}

TEST_P(EveryBackend, ReportsAnOverflowAsNoNumber)
{
    const SourcePtr huge = sourceOf(Matrix(2, 2, 1e30));
    const DeviceResult approx = load({huge, huge}).product({});
    const DeviceResult exact = load({huge, huge, TileSize::T32, Precision::Fp64}).product({});
    EXPECT_FALSE(std::isfinite(approx.figures.norm));
    EXPECT_FALSE(std::isfinite(
        backend().instruments().compare(*approx.matrix, *exact.matrix, {0, 0, 2, 2}, {}, {}).squaredError));
}

TEST_P(EveryBackend, MeasuresTheCurveInEveryPrecisionAndTileSize)
{
    // The smallest errors are a billionth of the largest, so a difference of two products would not give them.
    const Problem matrices = problemOf(decaying(131, 270, 14.0, 24), decaying(270, 70, 10.0, 25));
    for (const Precision precision : entryPrecisions) {
        for (const TileSize tile : allTileSizes) {
            const Reference reference({matrices.a, matrices.b, tile, precision});
            const double middle = reference.thresholdFor(0.7);
            expectCurve(load(reference.problem()), reference,
                        {0.0, reference.thresholdFor(1.0), reference.thresholdFor(0.95), middle, middle, infinity});
        }
    }
}

TEST_P(EveryBackend, MeasuresACurveWithManyPointsOverALongInnerDimension)
{
    const Reference reference(problemOf(decaying(17, 8300, 5.0, 26), decaying(8300, 3, 5.0, 27), TileSize::T16));
    std::vector<double> thresholds;
    for (int percent = 99; percent > 25; --percent) {
        thresholds.push_back(reference.thresholdFor(percent / 100.0));
    }
    expectCurve(load(reference.problem()), reference, thresholds);
}

TEST_P(EveryBackend, MeasuresTheCurveOfTinyTimesHugeAndOfZero)
{
    for (const double factor : {0x1p-90, 0.0}) {
        const Reference reference(
            problemOf(scaled(decaying(70, 90, 9.0, 28), factor), scaled(decaying(90, 50, 6.0, 29), 0x1p90)));
        expectCurve(load(reference.problem()), reference, {reference.thresholdFor(0.6), infinity});
    }
}

TEST_P(EveryBackend, MeasuresTheCurveOfRaggedPatterns)
{
    for (const TileSize tile : allTileSizes) {
        const Reference reference(problemOf(withHoles(decaying(270, 530, 8.0, 36), edgeOf(tile), 0.5, 37),
                                            withHoles(decaying(530, 263, 8.0, 38), edgeOf(tile), 0.5, 39), tile));
        expectCurve(load(reference.problem()), reference,
                    {reference.thresholdFor(0.05), reference.thresholdFor(0.01), infinity});
    }
}

TEST_P(EveryBackend, StopsWhenAskedAndWorksAfterwards)
{
    const Problem problem = raggedProblem(TileSize::T32, Precision::Fp32);
    const NormMaps maps = normMaps(problem);
    const Operands operands = load(problem);
    std::stop_source stop; // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++.
    stop.request_stop();
    const Progress stopped(stop.get_token());

    EXPECT_THROW(backend().normMap(*problem.a, problem.tile, problem.precision, stopped), Cancelled);
    EXPECT_THROW(backend().instruments().workloadCounter(maps)->count(1.0, CutMaps::Workload, stopped), Cancelled);
    EXPECT_THROW(backend().load(*problem.a, *maps.a, problem.tile, problem.precision, stopped), Cancelled);
    DeviceResult result = operands.product({});
    const DeviceResult exact = load(raggedProblem(TileSize::T32, Precision::Fp64)).product({});
    EXPECT_THROW(backend().instruments().compare(*result.matrix, *exact.matrix, {0, 0, 137, 150}, {}, stopped),
                 Cancelled);
    EXPECT_THROW(backend().vectors(137)->addProduct(1.0, 1.0, *result.matrix, *backend().vectors(150), stopped),
                 Cancelled);
    EXPECT_THROW(backend().multiply(*operands.a, *operands.b, {}, result, stopped), Cancelled);
    EXPECT_THROW(backend().multiply(*operands.a, *operands.b, {.renewNorms = true}, result, stopped), Cancelled);
    EXPECT_THROW(backend().instruments().skippingErrors(*operands.a, *operands.b, std::array{1.0}, stopped), Cancelled);
    EXPECT_THROW(backend().instruments().baselines().dense(*operands.a, *operands.b, {})->run(stopped), Cancelled);

    backend().multiply(*operands.a, *operands.b, {.threshold = 1.0}, result, {});
    EXPECT_TRUE(isSumOfValidProducts(resultOf(std::move(result)), Reference(problem), 1.0));
}

} // namespace
} // namespace spamm::test
