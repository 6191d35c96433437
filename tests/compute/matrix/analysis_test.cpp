#include "compute/cpu/cpu_device.h"
#include "compute/matrix/analysis/analysis.h"
#include "tests/support/matrices.h"

#include <gmock/gmock.h>

#include <cmath>

namespace spamm::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Analysis analyse(const Problem& problem)
{
    return {makeCpuDevice(), problem, {}};
}

class UnreadableSource final : public MatrixSource {
public:
    explicit UnreadableSource(Index size) : MatrixSource("unreadable", size, size) {}

    void read(const Block& /*block*/, double* /*out*/, Index /*stride*/) const override
    {
        throw std::logic_error("an entry was read");
    }
};

/// Its norm map is [4 1; 2 0], so the products with itself are 16, 8, 4, 2, 2 and three zeros.
Analysis workedCase()
{
    Matrix matrix(32, 32);
    matrix(0, 0) = 4;
    matrix(0, 16) = -1;
    matrix(16, 0) = 2;
    return analyse(problemOf(matrix, matrix, TileSize::T16));
}

TEST(Analysis, CutsTheWorkedCaseByRatio)
{
    const Analysis analysis = workedCase();
    EXPECT_EQ(analysis.nonzeroRatio(), 5.0 / 8);

    const CutResult result = analysis.evaluate(Cut::ratio(0.25), CutMaps::WorkloadAndBounds, {});
    EXPECT_EQ(result.summary.threshold, 8);
    EXPECT_THAT(gridOf(result.maps.workload).cells(), ElementsAre(1, 0, 1, 0));
    EXPECT_THAT(gridOf(result.maps.bounds).cells(), ElementsAre(2, 4, 0, 2));
    EXPECT_EQ(result.summary.errorBound, std::sqrt(24.0));

    EXPECT_EQ(analysis.evaluate(Cut::ratio(0.5), CutMaps::None, {}).summary.validRatio, 5.0 / 8)
        << "a tie lifts the ratio";
    EXPECT_EQ(analysis.thresholdFor(Cut::ratio(1e-9), {}), 16);
    EXPECT_EQ(analysis.thresholdFor(Cut::ratio(1), {}), 2);
}

TEST(Analysis, CutsTheWorkedCaseByError)
{
    const Analysis analysis = workedCase();
    EXPECT_EQ(analysis.thresholdFor(Cut::maxError(0), {}), 2);
    EXPECT_EQ(analysis.thresholdFor(Cut::maxError(4.8), {}), 4);
    EXPECT_EQ(analysis.thresholdFor(Cut::maxError(4.9), {}), 8);
    EXPECT_EQ(analysis.thresholdFor(Cut::maxError(1e9), {}), 16);
}

TEST(Analysis, SpacesTargetsUpToTheNonzeroRatio)
{
    EXPECT_THAT(workedCase().spacedTargets(3), ElementsAre(0.0625, testing::DoubleEq(0.0625 * std::sqrt(10.0)), 0.625));
    EXPECT_THROW(workedCase().spacedTargets(maxSweepPoints + 1), InputError);
}

TEST(Analysis, TheTargetsOfAThinProductStartWhereSkippingStillCosts)
{
    const Analysis thin = analyse({generated("exp:rows=64,cols=576,v=0.1"), generated("exp:rows=576,cols=102400,v=0.1"),
                                   TileSize::T32, Precision::Fp32});
    EXPECT_GT(thin.evaluate(Cut::ratio(thin.spacedTargets(8).front()), CutMaps::None, {}).summary.errorBound, 1e-4);
}

TEST(Analysis, RefusesCutsOutOfRange)
{
    for (const Cut cut :
         {Cut::ratio(0), Cut::ratio(1.5), Cut::ratio(NAN), Cut::threshold(-1), Cut::maxError(INFINITY)}) {
        EXPECT_THROW(workedCase().evaluate(cut, CutMaps::None, {}), InputError);
    }
}

TEST(Analysis, RefusesWhatItCannotAnalyse)
{
    EXPECT_THAT([] { analyse(problemOf(Matrix(2, 3), Matrix(4, 5))); },
                ThrowsMessage<InputError>(HasSubstr("B needs 3 rows")));
    EXPECT_THAT([] { analyse(problemOf(Matrix(1, 1, 1e61), Matrix(1, 1), TileSize::T32, Precision::Fp64)); },
                ThrowsMessage<InputError>(HasSubstr("above the limit")));
}

TEST(Analysis, RefusesMapsThatNoMachineHoldsBeforeReadingAnEntry)
{
    const SourcePtr full = std::make_shared<UnreadableSource>(50'000'000);
    EXPECT_THAT([&] { analyse({full, full}); }, ThrowsMessage<InputError>(HasSubstr("the norm maps need")));
    EXPECT_THAT([&] { analyse({full, full, TileSize::T16}); }, ThrowsMessage<InputError>(HasSubstr("2^62")));
}

TEST(Analysis, TakesTwoMillionRowsForTheCostOfTheirTiles)
{
    const SourcePtr band = generated("exp:n=2000000,v=1e-10");
    const Analysis analysis = analyse({band, band});
    constexpr Index tiles = 62'500;
    EXPECT_EQ(analysis.products().total(), tiles * tiles * tiles);
    EXPECT_EQ(analysis.products().positive(), 9 * tiles - 10);
    // Skipping all but the products of diagonal tiles costs about 1e-10 · √32 · 2 in each of 125,000 tiles of C.
    EXPECT_EQ(analysis.evaluate(Cut::maxError(1e-6), CutMaps::Workload, {}).maps.workload.count(), tiles);
}

} // namespace
} // namespace spamm::test
