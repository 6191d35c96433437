#include "compute/cpu/cpu_device.h"
#include "compute/io/open_source.h"
#include "compute/lab/studies/split/device_split.h"
#include "compute/matrix/analysis/analysis.h"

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
        EXPECT_EQ(allSplits(std::vector<Index>(5), 3).at(static_cast<std::size_t>(kind)).imbalance, 1.0);
        EXPECT_EQ(allSplits(std::vector<Index>(2, 7), 16).at(static_cast<std::size_t>(kind)).imbalance, 8.0);
        EXPECT_EQ(parseSplitKind(nameOf(kind)), kind);
    }
    EXPECT_THROW(allSplits(std::vector<Index>(2), 17), InputError);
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

} // namespace
} // namespace spamm::test
