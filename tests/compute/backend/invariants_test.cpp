#include "compute/cpu/cpu_device.h"
#include "compute/lab/studies/sweep/sweep.h"
#include "compute/matrix/analysis/analysis.h"
#include "tests/support/tile_comparison.h"

#include <algorithm>
#include <random>

namespace spamm::test {
namespace {

/// What must hold for any matrices, tried on a problem and ascending target ratios drawn from each seed.
class Invariants : public testing::TestWithParam<int> {
protected:
    Invariants()
        : m_random(GetParam()), m_analysis(std::make_shared<const Analysis>(makeCpuDevice(), drawProblem(), Progress()))
    {
        std::ranges::generate(m_ratios, [this] { return between(0.001, 1.0); });
        std::ranges::sort(m_ratios);
    }

    const std::shared_ptr<const Analysis>& analysis() const { return m_analysis; }
    std::span<const double> ratios() const { return m_ratios; }

private:
    double between(double low, double high) { return std::uniform_real_distribution(low, high)(m_random); }
    Index upTo(Index highest) { return std::uniform_int_distribution<Index>(1, highest)(m_random); }

    /// With a run of zeros, and at times entries of one sign, which bring the error close to its bound.
    Matrix drawMatrix(Index rows, Index cols)
    {
        const double rate = between(0.0, 40.0);
        Matrix matrix = upTo(4) == 1 ? Matrix(rows, cols, 0.1) : decaying(rows, cols, rate, m_random());
        std::fill_n(matrix.cells().begin(), upTo(rows * cols) / 2, 0.0);
        return matrix;
    }

    Problem drawProblem()
    {
        const Shape shape{upTo(200), upTo(200), upTo(200)};
        return {sourceOf(drawMatrix(shape.m, shape.k)), sourceOf(drawMatrix(shape.k, shape.n)),
                allTileSizes[upTo(3) - 1], entryPrecisions[upTo(std::ssize(entryPrecisions)) - 1]};
    }

    std::mt19937_64 m_random;
    std::shared_ptr<const Analysis> m_analysis;
    std::array<double, 8> m_ratios{};
};

INSTANTIATE_TEST_SUITE_P(Seed, Invariants, testing::Range(0, 12));

TEST_P(Invariants, ALargerRatioNeverLowersAWorkloadOrRaisesABound)
{
    CutResult smaller = analysis()->evaluate(Cut::ratio(1e-9), CutMaps::WorkloadAndBounds, {});
    for (const double ratio : ratios()) {
        const CutResult larger = analysis()->evaluate(Cut::ratio(ratio), CutMaps::WorkloadAndBounds, {});
        EXPECT_LE(larger.summary.threshold, smaller.summary.threshold);
        EXPECT_LE(larger.summary.errorBound, smaller.summary.errorBound);
        EXPECT_TRUE(std::ranges::equal(gridOf(larger.maps.workload).cells(), gridOf(smaller.maps.workload).cells(),
                                       std::greater_equal()));
        EXPECT_TRUE(std::ranges::equal(gridOf(larger.maps.bounds).cells(), gridOf(smaller.maps.bounds).cells(),
                                       std::less_equal()));
        smaller = larger;
    }
}

TEST_P(Invariants, TheBoundIsNeverBelowTheSkippingError)
{
    const Reference reference(analysis()->problem());
    Measurement measurement(analysis(), {});
    const Sweep sweep = sweepOf(measurement, analysis()->ratioCurve(ratios(), {}), {});
    ASSERT_EQ(sweep.points.size(), ratios().size());
    for (const SweepPoint& point : sweep.points) {
        const CutSummary& cut = point.cut.summary;
        EXPECT_EQ(cut.threshold, reference.thresholdFor(point.cut.targetRatio));
        EXPECT_LE(reference.skippingError(cut.threshold), cut.errorBound * (1.0 + 0x1p-22));
        EXPECT_LE(point.skippingError, cut.errorBound * (1.0 + 1e-5));
    }
}

TEST_P(Invariants, AMaximumErrorIsMetByTheLargestThresholdThatCan)
{
    const Reference reference(analysis()->problem());
    const std::vector<double> products = reference.positiveProducts();
    for (const double ratio : ratios()) {
        const double allowed = 1.01 * reference.errorBound(reference.thresholdFor(ratio));
        const auto largest = std::ranges::partition_point(
            products, [&](double product) { return reference.errorBound(product) > allowed; });
        EXPECT_EQ(analysis()->thresholdFor(Cut::maxError(allowed), {}), largest == products.end() ? 0.0 : *largest);
    }
}

} // namespace
} // namespace spamm::test
