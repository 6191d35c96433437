#include "compute/studies/measurement.h"
#include "tests/support/matrices.h"

#include <gmock/gmock.h>

#include <array>

namespace spamm::test {
namespace {

using testing::ElementsAre;

Measurement measure(Problem problem)
{
    return {std::make_shared<const Analysis>(makeDevice(BackendChoice::Cpu), std::move(problem), Progress{}), {}};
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

TEST(Measurement, MeasuresWhatWasSkipped)
{
    Measurement measurement = sumOf(3, 1);
    const MeasuredError error = measurement.multiply(2, {});
    EXPECT_THAT(readAll(*measurement.result()).cells(), ElementsAre(3));
    EXPECT_THAT((std::array{error.frobenius, error.max, error.sum, error.mean}), testing::Each(1.0));
    EXPECT_EQ(error.relative, 0.25);
    EXPECT_EQ(error.normExact, 4);
    EXPECT_EQ(error.normApprox, 3);
    EXPECT_THAT(error.perTile.cells(), ElementsAre(1));
}

TEST(Measurement, RelativeErrorOfAZeroProduct)
{
    EXPECT_EQ(sumOf(0, 0).multiply(0, {}).relative, 0.0);

    Matrix row(1, 17);
    row(0, 0) = 1;
    row(0, 1) = 1;
    row(0, 16) = -1;
    Matrix column(17, 1);
    column(0, 0) = column(16, 0) = 1;
    EXPECT_EQ(measure(problemOf(row, column, TileSize::T16)).multiply(1.2, {}).relative, std::nullopt);
}

TEST(Measurement, TheRoundingFloorIncludesRoundingTheInputs)
{
    EXPECT_EQ(sumOf(1 + 0x1p-12, 1, Precision::Fp16).roundingFloor({}).frobenius, 0x1p-12);
}

TEST(Measurement, SweepKeepsTheOrderOfItsTargets)
{
    const Sweep sweep = sumOf(3, 1).sweep(std::array{1.0, 0.5, 0.4, 1.0}, {});
    EXPECT_EQ(sweep.normExact, 4);
    const auto skips = [](double error) { return testing::Field(&SweepPoint::skippingError, error); };
    EXPECT_THAT(sweep.points, ElementsAre(skips(0), skips(1), skips(1), skips(0)));
}

TEST(Measurement, BenchGivesTheErrorOfWhatItTimed)
{
    const Benchmark benchmark = sumOf(3, 1).bench(std::array{0.5, 1.0}, {});
    ASSERT_EQ(benchmark.points.size(), 2U);
    EXPECT_EQ(benchmark.points[0].errorRelative, 0.25);
    EXPECT_EQ(benchmark.points[1].errorRelative, 0.0);
}

TEST(Measurement, AnOverflowIsAnErrorAndNoNumber)
{
    Measurement measurement = sumOf(3e38, 3e38);
    const auto namesOverflow = testing::ThrowsMessage<InputError>(testing::HasSubstr("overflows"));
    EXPECT_THAT([&] { measurement.multiply(0, {}); }, namesOverflow);
    EXPECT_THAT([&] { measurement.sweep(std::array{1.0}, {}); }, namesOverflow);
}

} // namespace
} // namespace spamm::test
