#include "compute/cpu/cpu_device.h"
#include "compute/lab/studies/truncate/truncation.h"
#include "tests/support/matrices.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace spamm::test {
namespace {

using testing::ElementsAre;

/// Runs out of memory beyond two entries of A.
class SmallLibrary final : public SparseMultiplier {
public:
    std::string library() const override { return "small"; }

    SparseProduct multiply(const CsrMatrix& a, const CsrMatrix& b, Precision precision,
                           const Progress& progress) const override
    {
        if (a.values.size() > 2) {
            throw MemoryError("full");
        }
        return makeCpuDevice()->instruments().baselines().sparse()->multiply(a, b, precision, progress);
    }
};

/// [4 −1; 0 −2] · [1 0; 3 0] = [1 0; −6 0]
struct Truncation : testing::Test {
    Analysis analysis{makeCpuDevice(), problemOf(Matrix(2, 2, {4, -1, 0, -2}), Matrix(2, 2, {1, 0, 3, 0})), {}};
};

TEST_F(Truncation, DropsByMagnitudeAndKeepsWhatEqualsDelta)
{
    const TruncatedMatrix a(analysis.problem().a, 2.0, Precision::Fp32, {});
    EXPECT_EQ(a.compressed({}), (CsrMatrix{2, 2, {0, 1, 2}, {0, 1}, {4, -2}}));

    const TruncationPoint point =
        truncationCurve(analysis, *makeCpuDevice()->instruments().baselines().sparse(), std::array{2.0}, {}).at(0);
    EXPECT_EQ(point.a, (EntryCounts{2, 1}));
    EXPECT_EQ(point.b, (EntryCounts{1, 1}));
    EXPECT_EQ(point.nonzeroRatio, 3.0 / 8);
    EXPECT_EQ(point.workRatio, 1.0 / 8);
    EXPECT_EQ(point.errorFrobenius, 1.0);
}

TEST_F(Truncation, CountsFlushedEntriesAsDropped)
{
    const TruncatedMatrix matrix(sourceOf(Matrix(1, 3, {0x1p-25, 0x1.1p-25, 0.0})), 0.0, Precision::Fp16, {});
    EXPECT_EQ(matrix.counts(), (EntryCounts{1, 1}));
    EXPECT_THAT(matrix.compressed({}).values, ElementsAre(0x1p-24));
}

TEST_F(Truncation, MarksAPointThatRunsOutOfMemoryAndGoesOn)
{
    const TruncationStudy study{"", truncationCurve(analysis, SmallLibrary(), std::array{0.0, 9.0}, {}), {}};
    EXPECT_FALSE(study.points.at(0).seconds);
    EXPECT_EQ(study.points.at(1).errorRelative, 1.0);
}

TEST_F(Truncation, RefusesANegativeDeltaAndAResultThatOverflows)
{
    const auto library = makeCpuDevice()->instruments().baselines().sparse();
    EXPECT_THROW(truncationCurve(analysis, *library, std::array{-1.0}, {}), InputError);
    const Analysis huge(makeCpuDevice(), problemOf(Matrix(1, 1, 1e30), Matrix(1, 1, 1e30)), {});
    EXPECT_THROW(truncationCurve(huge, *library, std::array{0.0}, {}), InputError);
}

TEST_F(Truncation, SpacedDeltasRunFromADiagonalsWorthToEverything)
{
    const Problem problem = problemOf(decaying(200, 200, 20.0, 1), decaying(200, 200, 20.0, 2));
    const std::vector<double> deltas = spacedDeltas(problem, 5, {});
    ASSERT_EQ(deltas.size(), 5);
    EXPECT_TRUE(std::ranges::is_sorted(deltas, std::greater()));
    EXPECT_NEAR(static_cast<double>(TruncatedMatrix(problem.a, deltas.front(), problem.precision, {}).counts().kept),
                200, 40);
    EXPECT_EQ(TruncatedMatrix(problem.a, deltas.back(), problem.precision, {}).counts().dropped, 0);
    EXPECT_THAT(spacedDeltas(problemOf(Matrix(2, 2), Matrix(2, 2)), 5, {}), ElementsAre(0.0));
}

} // namespace
} // namespace spamm::test
