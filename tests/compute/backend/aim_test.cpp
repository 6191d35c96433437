#include "tests/compute/backend/backend_fixture.h"

#include "compute/matrix/analysis/arithmetic_bands.h"
#include "compute/matrix/measuring/error_aim.h"

#include <cmath>

namespace spamm::test {
namespace {

TEST_P(EveryBackend, AMixedProductAddsTheValidProductsAndRoundsByLessThanItSkips)
{
    // The scales would overflow or vanish in fp32.
    for (const auto& [tile, scale] : {std::pair(TileSize::T16, 1e45), {TileSize::T32, 1.0}, {TileSize::T64, 1e-60}}) {
        const Problem problem =
            problemOf(scaled(decaying(300, 270, 40.0, 1), scale), decaying(270, 290, 40.0, 2), tile, Precision::Fp64);
        SCOPED_TRACE(describe(problem));
        const Reference reference(problem);
        const double threshold = 1e-11 * reference.positiveProducts().front();
        const Operands operands = load(problem);
        const DeviceResult product = operands.product({.threshold = threshold, .precision = Precision::Mixed});
        const Matrix mixed = operands.result({.threshold = threshold, .precision = Precision::Mixed});
        const double rounding = distanceOf(mixed, reference.product(threshold));

        const ProductIndex products(normMaps(problem), {});
        const std::vector<ArithmeticBand> bands =
            arithmeticBands(products, backend().mixedArithmetics(tile), threshold);
        EXPECT_EQ(product.figures.validProducts, products.countValid(threshold));
        EXPECT_LT(rounding, reference.skippingError(threshold) / 3);
        EXPECT_GT(bands.back().products, 0);
        if (bands.size() > 1) {
            EXPECT_GT(bands.front().products, 0);
            EXPECT_GT(rounding,
                      10 * distanceOf(operands.result({.threshold = threshold}), reference.product(threshold)));
        }
        EXPECT_EQ(operands.result({.threshold = threshold, .precision = Precision::Mixed}), mixed);
        EXPECT_EQ(operands.result({.precision = Precision::Mixed}), operands.result({}));
    }
}

TEST_P(EveryBackend, MeetsARelativeErrorWithoutWastingTwoThirdsOfIt)
{
    const Matrix a = decaying(300, 270, 40.0, 3);
    const Matrix b = decaying(270, 290, 40.0, 4);
    const Matrix exact = denseProduct(a, b);
    for (const auto& [precision, aim] :
         {std::pair(Precision::Fp16, 3e-3), {Precision::Fp32, 1e-5}, {Precision::Mixed, 1e-10}}) {
        const Problem problem = problemOf(a, b, TileSize::T16, precision);
        Measurement measurement(std::make_shared<const Analysis>(sharedBackend(), problem, Progress()), {});
        const double threshold = thresholdForError(measurement, {aim}, {});
        const SourcePtr result =
            measurement.multiply({.threshold = threshold, .measure = Measure::None, .keepResult = true}, {}).result;
        const double error = distanceOf(readAll(*result), exact) / frobeniusNorm(exact);
        EXPECT_LE(error, aim) << describe(problem);
        EXPECT_GT(error, aim / 3) << describe(problem);
    }
}

TEST_P(EveryBackend, ReusesTheLastProductOnlyIfItIsTheOneAskedFor)
{
    const Problem problem =
        problemOf(decaying(300, 270, 40.0, 3), decaying(270, 290, 40.0, 4), TileSize::T32, Precision::Fp32);
    Measurement measurement(std::make_shared<const Analysis>(sharedBackend(), problem, Progress()), {});
    const auto resultOf = [&](double threshold, double drop, bool mayReuse) {
        const MultiplyOptions options{
            .threshold = threshold, .drop = drop, .keepResult = true, .mayReuseLast = mayReuse};
        return readAll(*measurement.multiply(options, {}).result);
    };
    const auto compute = [&] { return measurement.multiply({.threshold = 1.0, .measure = Measure::Probe}, {}); };

    const double seconds = compute().figures.seconds;
    EXPECT_EQ(measurement.multiply({.threshold = 1.0, .mayReuseLast = true}, {}).figures.seconds, seconds);
    for (const auto& [threshold, drop] : {std::pair(1.0, 0.0), {0.01, 0.0}, {1.0, 30.0}}) {
        const Matrix fresh = resultOf(threshold, drop, false);
        EXPECT_EQ(resultOf(threshold, drop, true), fresh) << "once the result has been taken";
        compute();
        EXPECT_EQ(resultOf(threshold, drop, true), fresh);
        compute();
        measurement.roundingFloor({});
        EXPECT_EQ(resultOf(threshold, drop, true), fresh) << "after another product";
    }
}

} // namespace
} // namespace spamm::test
