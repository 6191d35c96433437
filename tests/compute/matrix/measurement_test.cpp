#include "compute/cpu/cpu_device.h"
#include "compute/lab/studies/bench/benchmark.h"
#include "compute/lab/studies/sweep/sweep.h"
#include "tests/support/matrices.h"

#include <gmock/gmock.h>

#include <array>

namespace spamm::test {
namespace {

using testing::ElementsAre;

Measurement measure(const Problem& problem)
{
    return {std::make_shared<const Analysis>(makeCpuDevice(), problem, Progress{}), {}};
}

/// A row times a column, in two tiles: first + second.
Measurement sumOf(double first, double second, Precision precision = Precision::Fp32)
{
    Matrix row(1, 17);
    Matrix column(17, 1);
    row(0, 0) = first;
    row(0, 16) = second;
    column(0, 0) = column(16, 0) = 1;
    return measure(problemOf(row, column, TileSize::T16, precision));
}

MeasuredError errorAt(Measurement&& measurement, double threshold)
{
    return std::move(measurement)
        .multiply({.threshold = threshold}, {})
        .error.value_or(MeasuredError{-1.0, -1.0, 0, 0, {}, {}});
}

Sweep sweepAt(Measurement&& measurement, const std::vector<double>& ratios)
{
    Measurement&& own = std::move(measurement);
    return sweepOf(own, own.analysis().ratioCurve(ratios, {}), {});
}

TEST(Measurement, MeasuresWhatWasSkipped)
{
    const ProductOutcome outcome = sumOf(3, 1).multiply({.threshold = 2, .mapErrors = true, .keepResult = true}, {});
    const MeasuredError error = outcome.error.value_or(MeasuredError());
    const EntryErrors entries = error.entries.value_or(EntryErrors());
    EXPECT_THAT(readAll(*outcome.result).cells(), ElementsAre(3));
    EXPECT_THAT((std::array{error.frobenius, entries.max, entries.sum, entries.mean}), testing::Each(1.0));
    EXPECT_EQ(error.relative, 0.25);
    EXPECT_EQ(error.normExact, 4);
    EXPECT_EQ(error.normApprox, 3);
    EXPECT_THAT(error.perTile.values(), ElementsAre(1));
}

TEST(Measurement, RelativeErrorOfAZeroProduct)
{
    EXPECT_EQ(errorAt(sumOf(0, 0), 0).relative, 0.0);

    Matrix row(1, 17);
    row(0, 0) = 1;
    row(0, 1) = 1;
    row(0, 16) = -1;
    Matrix column(17, 1);
    column(0, 0) = column(16, 0) = 1;
    EXPECT_EQ(errorAt(measure(problemOf(row, column, TileSize::T16)), 1.2).relative, std::nullopt);
}

TEST(Measurement, TheRoundingFloorIncludesRoundingTheInputs)
{
    EXPECT_EQ(sumOf(1 + 0x1p-12, 1, Precision::Fp16).roundingFloor({}).frobenius, 0x1p-12);
}

TEST(Measurement, SweepKeepsTheOrderOfItsTargets)
{
    const Sweep sweep = sweepAt(sumOf(3, 1), {1.0, 0.5, 0.4, 1.0});
    EXPECT_EQ(sweep.normExact, 4);
    const auto skips = [](double error) { return testing::Field(&SweepPoint::skippingError, error); };
    EXPECT_THAT(sweep.points, ElementsAre(skips(0), skips(1), skips(1), skips(0)));
}

TEST(Measurement, BenchGivesTheErrorOfWhatItTimed)
{
    Measurement measurement = sumOf(3, 1);
    const Benchmark benchmark = benchmarkOf(measurement, std::array{Cut::threshold(2), Cut::ratio(1)}, {}, {});
    ASSERT_EQ(benchmark.points.size(), 2U);
    EXPECT_EQ(benchmark.points[0].targetRatio, 0.5);
    EXPECT_EQ(benchmark.points[0].errorRelative, 0.25);
    EXPECT_EQ(benchmark.points[1].errorRelative, 0.0);
}

TEST(Measurement, AnOverflowIsAnErrorAndNoNumber)
{
    const auto namesOverflow = testing::ThrowsMessage<InputError>(testing::HasSubstr("overflows"));
    EXPECT_THAT([&] { errorAt(sumOf(3e38, 3e38), 0); }, namesOverflow);
    EXPECT_THAT([&] { sweepAt(sumOf(3e38, 3e38), {1.0}); }, namesOverflow);
}

TEST(Measurement, TheReferenceHasTilesThatAreTooSmallForANorm)
{
    for (const Precision precision : {Precision::Fp64, Precision::Fp32}) {
        const MeasuredError error =
            errorAt(measure(problemOf(Matrix(1, 1, 1e-160), Matrix(1, 1, 1e30), TileSize::T16, precision)), 0);
        EXPECT_DOUBLE_EQ(error.normExact, 1e-130);
        EXPECT_EQ(error.relative, 1.0);
    }
}

TEST(Measurement, RefusesABadDrop)
{
    Measurement measurement = sumOf(3, 1);
    EXPECT_THROW(measurement.multiply({.drop = -1.0}, {}), InputError);
}

} // namespace
} // namespace spamm::test
