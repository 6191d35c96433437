#include "compute/cpu/cpu_device.h"
#include "compute/io/open_source.h"
#include "compute/lab/studies/bench/benchmark.h"
#include "compute/lab/studies/sweep/sweep.h"
#include "tests/support/tile_comparison.h"

#include <gmock/gmock.h>

namespace spamm::test {
namespace {

using testing::ElementsAre;

TEST(DeviceSplit, DealsRowsInBandsInTurnOrByWorkload)
{
    const std::vector<Index> workload{6, 3, 2, 1};
    const std::vector<DeviceSplit> splits = allSplits(workload, 2);
    EXPECT_THAT(splits[0].owners, ElementsAre(0, 0, 1, 1));
    EXPECT_THAT(splits[0].loads, ElementsAre(9, 3));
    EXPECT_EQ(splits[0].imbalance, 1.5);
    EXPECT_THAT(splits[1].owners, ElementsAre(0, 1, 0, 1));
    EXPECT_THAT(splits[1].loads, ElementsAre(8, 4));
    EXPECT_THAT(splits[2].rowsOf(1), ElementsAre(1, 2, 3));
    EXPECT_EQ(splits[2].imbalance, 1.0);
}

TEST(DeviceSplit, CopesWithNoWorkAndWithMoreDevicesThanRows)
{
    for (const SplitKind kind : allSplitKinds) {
        EXPECT_EQ(splitRows(std::vector<Index>(5), 3, kind).imbalance, 1.0);
        EXPECT_EQ(splitRows(std::vector<Index>(2, 7), 16, kind).imbalance, 8.0);
        EXPECT_EQ(parseSplitKind(nameOf(kind)), kind);
    }
    EXPECT_THROW(splitRows(std::vector<Index>(2), 17, SplitKind::Bands), InputError);
}

TEST(DeviceSplit, BalancesAlgebraicDecayWithinTwoPercent)
{
    const SourcePtr matrix = openSource("alg:n=8192", {}, {}).source;
    const Analysis analysis(makeCpuDevice(), {matrix, matrix}, {});
    const std::vector<DeviceSplit> splits =
        allSplits(analysis.evaluate(Cut::ratio(0.1), CutMaps::None, {}).maps.validInRows, 8);
    EXPECT_GT(splits[0].imbalance, 1.02);
    EXPECT_LE(splits[2].imbalance, 1.02);
}

struct SeveralDevices : testing::Test {
    Problem problem = problemOf(decaying(150, 120, 9.0, 1), decaying(120, 90, 6.0, 2));
    std::vector<double> ratios{0.1, 0.6};

    std::shared_ptr<const Analysis> analysis = std::make_shared<const Analysis>(makeCpuDevice(), problem, Progress());

    Measurement onOne() const { return {analysis, {}}; }
    Measurement onSeveral(std::size_t count) const
    {
        return {analysis, {{count, makeCpuDevice()}, SplitKind::Balanced}, {}};
    }
};

TEST_F(SeveralDevices, AreAtLeastOne)
{
    EXPECT_THROW(onSeveral(0), InputError);
}

TEST_F(SeveralDevices, MeasureTheErrorsOfOneAsTheThresholdMoves)
{
    const auto tileErrorsOf = [](const ProductOutcome& outcome) {
        return gridOf(outcome.error.value_or(MeasuredError()).perTile);
    };
    Measurement one = onOne();
    for (const std::size_t count : {2, 6}) {
        Measurement several = onSeveral(count);
        for (const double threshold : {20.0, 0.1}) {
            const MultiplyOptions options{.threshold = threshold, .mapErrors = true, .keepResult = true};
            const ProductOutcome expected = one.multiply(options, {});
            const ProductOutcome found = several.multiply(options, {});
            ASSERT_EQ(tileErrorsOf(found).rows(), 5);
            EXPECT_THAT(tileErrorsOf(found).cells(),
                        testing::Pointwise(testing::DoubleNear(1e-12), tileErrorsOf(expected).cells()));
            EXPECT_EQ(readAll(*found.result), readAll(*expected.result));
        }
    }
}

TEST_F(SeveralDevices, SweepAndBenchAsOneDoes)
{
    Measurement one = onOne();
    Measurement several = onSeveral(3);
    const std::vector<RatioPoint> cuts = analysis->ratioCurve(ratios, {});
    EXPECT_NEAR(sweepOf(several, cuts, {}).points[0].skippingError, sweepOf(one, cuts, {}).points[0].skippingError,
                1e-9);
    const Benchmark benchmark = benchmarkOf(several, ratioCuts(ratios), {}, {});
    EXPECT_THAT(benchmark.device, testing::HasSubstr("balanced split"));
    EXPECT_GT(benchmark.denseSeconds, 0.0);
    EXPECT_NEAR(benchmark.points[1].errorRelative.value_or(1.0),
                benchmarkOf(one, ratioCuts(ratios), {}, {}).points[1].errorRelative.value_or(0.0), 1e-12);
}

TEST_F(SeveralDevices, WorkAgainAfterAStopWhileTheRowsAreDealt)
{
    Measurement several = onSeveral(2);
    std::stop_source stop;
    const Progress stopWhenLoading(stop.get_token(), [&](std::string_view activity, double /*fraction*/) {
        if (activity.starts_with("Loading")) {
            stop.request_stop();
        }
    });
    EXPECT_THROW(several.multiply({.threshold = 20.0}, stopWhenLoading), Cancelled);
    const SourcePtr result = several.multiply({.keepResult = true}, {}).result;
    EXPECT_TRUE(isSumOfValidProducts(readAll(*result), Reference(problem), 0.0));
}

} // namespace
} // namespace spamm::test
