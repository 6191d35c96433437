#include "compute/lab/studies/conv/conv_layer.h"
#include "tests/compute/backend/backend_fixture.h"

#include "compute/matrix/measuring/measurement.h"

#include <algorithm>
#include <cmath>

namespace spamm::test {
namespace {

Measurement measurementOf(const DevicePtr& device, const Problem& problem)
{
    return {std::make_shared<const Analysis>(device, problem, Progress()), Progress()};
}

MeasuredError errorIn(const ProductOutcome& outcome)
{
    EXPECT_TRUE(outcome.error.has_value());
    return outcome.error.value_or(MeasuredError{});
}

Matrix exactProductOf(const Problem& problem)
{
    return denseProduct(readAll(*problem.a), readAll(*problem.b));
}

void expectErrorsOf(const MeasuredError& error, const Matrix& approx, const Matrix& exact, TileSize tile)
{
    const EntryErrors entries = error.entries.value_or(EntryErrors{});
    expectErrors({std::pow(error.frobenius, 2), entries.sum, entries.max, std::pow(error.normExact, 2),
                  std::pow(error.normApprox, 2)},
                 error.perTile, approx, exact, tile);
}

void expectErrorsOfResult(Measurement& measurement, MultiplyOptions options, const Matrix& exact)
{
    const Problem& problem = measurement.analysis().problem();
    SCOPED_TRACE(describe(problem));
    options.mapErrors = true;
    options.keepResult = true;
    const ProductOutcome outcome = measurement.multiply(options, {});
    expectErrorsOf(errorIn(outcome), readAll(*outcome.result), exact, problem.tile);
}

TEST_P(EveryBackend, ComparesWithTheProductOfTheUnroundedInputs)
{
    for (const auto& [tile, precision] :
         {std::pair{TileSize::T16, Precision::Bf16}, std::pair{TileSize::T32, Precision::Fp32},
          std::pair{TileSize::T64, Precision::Fp16}, std::pair{TileSize::T128, Precision::Fp64}}) {
        const Problem problem = raggedProblem(tile, precision);
        const Matrix exact = exactProductOf(problem);
        const double threshold = Reference(problem).thresholdFor(0.2);
        Measurement measurement = measurementOf(sharedBackend(), problem);
        expectErrorsOfResult(measurement, {.threshold = threshold}, exact);
        expectErrorsOfResult(measurement, {.threshold = threshold, .drop = 10.0}, exact);
        expectErrorsOfResult(measurement, {.threshold = threshold, .benchmark = true}, exact);
    }
}

TEST_P(EveryBackend, ComparesBothProductsAfterMrelu)
{
    for (const Precision precision : {Precision::Fp16, Precision::Fp64}) {
        const Problem problem = raggedProblem(TileSize::T32, precision);
        SCOPED_TRACE(describe(problem));
        Measurement measurement = measurementOf(sharedBackend(), problem);
        const ConvErrors errors = measureConv(
            measurement, {.threshold = Reference(problem).thresholdFor(0.2), .mapErrors = true, .keepResult = true},
            0.5, {});
        Matrix exact = exactProductOf(problem);
        for (double& y : exact.cells()) {
            y = std::max(y, 0.0) + 0.5;
        }
        expectErrorsOf(errors.last(), readAll(*errors.output), exact, problem.tile);
    }
}

TEST_P(EveryBackend, ComparesWithEntriesThatThePrecisionFlushes)
{
    Matrix a = decaying(150, 300, 1.0, 70);
    for (Index row = 0; row < a.rows(); ++row) {
        std::ranges::transform(a.row(row).subspan(128), a.row(row).begin() + 128, [](double x) { return x * 1e-9; });
    }
    const Problem problem =
        problemOf(a, onlyWithin(decaying(300, 70, 1.0, 71), {128, 0, 172, 70}), TileSize::T32, Precision::Fp16);
    Measurement measurement = measurementOf(sharedBackend(), problem);
    expectErrorsOfResult(measurement, {}, exactProductOf(problem));
}

TEST_P(EveryBackend, ComparesPanelByPanel)
{
    // The reference holds neither the first product nor the second one's operands at once.
    for (const auto [m, k, n] : {Shape{4300, 3, 4200}, Shape{130, 20000, 7}}) {
        const Problem problem = problemOf(decaying(m, k, 2.0, 22), decaying(k, n, 2.0, 23));
        Measurement measurement = measurementOf(sharedBackend(), problem);
        expectErrorsOfResult(measurement, {.threshold = measurement.analysis().thresholdFor(Cut::ratio(0.4), {})},
                             exactProductOf(problem));
    }
}

TEST_P(EveryBackend, ProbesNearTheExactErrorOrMeasuresNothing)
{
    for (const Precision precision : entryPrecisions) {
        const Problem problem = raggedProblem(TileSize::T32, precision);
        SCOPED_TRACE(describe(problem));
        Measurement measurement = measurementOf(sharedBackend(), problem);
        MultiplyOptions options{.threshold = Reference(problem).thresholdFor(0.3), .drop = 3.0};
        const ProductOutcome exact = measurement.multiply(options, {});
        EXPECT_EQ(exact.result, nullptr);
        EXPECT_GT(exact.peakBytes, 0);

        options.measure = Measure::Probe;
        const MeasuredError probed = errorIn(measurement.multiply(options, {}));
        EXPECT_NEAR(probed.frobenius / errorIn(exact).frobenius, 1.0, 0.15);
        EXPECT_NEAR(probed.normExact / errorIn(exact).normExact, 1.0, 0.15);
        EXPECT_FALSE(probed.entries.has_value());

        options.measure = Measure::None;
        const ProductOutcome unmeasured = measurement.multiply(options, {});
        EXPECT_FALSE(unmeasured.error.has_value());
        EXPECT_EQ(unmeasured.figures.storedTiles, exact.figures.storedTiles);
        EXPECT_NEAR(unmeasured.figures.norm / errorIn(exact).normApprox, 1.0, 1e-6);
    }
}

TEST_P(EveryBackend, RefusesAProductThatOverflows)
{
    Measurement measurement = measurementOf(sharedBackend(), problemOf(Matrix(2, 2, 1e30), Matrix(2, 2, 1e30)));
    for (const Measure measure : {Measure::Exact, Measure::Probe, Measure::None}) {
        EXPECT_THROW(measurement.multiply({.drop = 1.0, .measure = measure}, {}), InputError);
    }
}

} // namespace
} // namespace spamm::test
