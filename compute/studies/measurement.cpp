#include "compute/studies/measurement.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <thread>

namespace spamm {
namespace {

class ResultView final : public MatrixSource {
public:
    ResultView(const Multiplier& multiplier, const Shape& shape)
        : MatrixSource("the product", shape.m, shape.n), m_multiplier(&multiplier)
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        m_multiplier->readResult(block, out, stride);
    }

private:
    const Multiplier* m_multiplier;
};

void requireFinite(double figure, Precision precision)
{
    if (!std::isfinite(figure)) {
        throw InputError(fmt::format("the result overflows the fp32 sums of a product in {}; use fp64, or scale the "
                                     "matrices down",
                                     nameOf(precision)));
    }
}

MeasuredError summarise(const TileErrors& tiles, const Shape& shape)
{
    MeasuredError error;
    error.perTile = Grid<double>(tiles.rows(), tiles.cols());
    std::ranges::transform(tiles.cells(), error.perTile.cells().begin(),
                           [](const TileError& tile) { return std::sqrt(tile.squaredError); });
    TileError total;
    for (const TileError& tile : tiles.cells()) {
        total.squaredError += tile.squaredError;
        total.squaredExact += tile.squaredExact;
        total.squaredApprox += tile.squaredApprox;
        error.sum += tile.absoluteError;
        error.max = std::max(error.max, tile.largestError);
    }
    error.frobenius = std::sqrt(total.squaredError);
    error.normExact = std::sqrt(total.squaredExact);
    error.normApprox = std::sqrt(total.squaredApprox);
    error.mean = error.sum / static_cast<double>(shape.m * shape.n);
    if (error.normExact > 0.0) {
        error.relative = error.frobenius / error.normExact;
    } else if (error.frobenius == 0.0) {
        error.relative = 0.0;
    }
    return error;
}

/// Short runs are repeated more often, since they are the noisier; a run of seconds is not worth waiting for thrice.
double medianSeconds(const std::function<double()>& run)
{
    constexpr double secondsToSpend = 0.25;
    const double warmUp = run();
    const double affordable = std::clamp(secondsToSpend / warmUp, warmUp > 5.0 ? 1.0 : 3.0, 25.0);
    std::vector<double> seconds(static_cast<std::size_t>(affordable) | 1U);
    std::ranges::generate(seconds, run);
    // A GPU at its power limit lowers its clock, and whatever is timed next would inherit that.
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::min(0.08, 4 * std::reduce(seconds.begin(), seconds.end()))));
    const auto middle = seconds.begin() + std::ssize(seconds) / 2;
    std::ranges::nth_element(seconds, middle);
    return *middle;
}

} // namespace

Measurement::Measurement(std::shared_ptr<const Analysis> analysis, const Progress& progress)
    : m_analysis(std::move(analysis)),
      m_multiplier(m_analysis->device().load(m_analysis->problem(), m_analysis->maps(), progress))
{
}

MeasuredError Measurement::multiply(double threshold, const Progress& progress, const Epilogue& epilogue)
{
    m_multiplier->multiply(threshold, epilogue, progress);
    return errorOfResult(progress);
}

MeasuredError Measurement::roundingFloor(const Progress& progress)
{
    return multiply(0.0, progress);
}

SourcePtr Measurement::result() const
{
    return std::make_shared<const ResultView>(*m_multiplier, m_analysis->problem().shape());
}

Sweep Measurement::sweep(std::span<const double> targetRatios, const Progress& progress)
{
    const std::vector<RatioPoint> cuts = m_analysis->ratioCurve(targetRatios, progress);
    std::vector<double> thresholds{std::numeric_limits<double>::infinity()};
    for (const RatioPoint& cut : cuts) {
        thresholds.push_back(cut.summary.threshold);
    }
    std::ranges::sort(thresholds);
    thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());

    const std::vector<double> errors = m_multiplier->skippingErrors(thresholds, progress);
    for (const double error : errors) {
        requireFinite(error, m_analysis->problem().precision);
    }
    Sweep sweep{.normExact = errors.back(), .points = {}};
    for (const RatioPoint& cut : cuts) {
        const auto band = std::ranges::lower_bound(thresholds, cut.summary.threshold) - thresholds.begin();
        sweep.points.push_back({cut, errors[band]});
    }
    return sweep;
}

Benchmark Measurement::bench(std::span<const double> targetRatios, const Progress& progress)
{
    const Progress silent = progress.silent();
    const std::vector<RatioPoint> cuts = m_analysis->ratioCurve(targetRatios, silent);
    double stepsDone = 0.0;
    const auto timed = [&](std::string_view activity, const std::function<double()>& run) {
        progress.report(activity, stepsDone++ / static_cast<double>(cuts.size() + 2));
        return medianSeconds(run);
    };
    const auto timedAt = [&](double threshold) {
        return timed("Timing SpAMM", [&] { return m_multiplier->timeProduct(threshold, silent); });
    };

    Benchmark benchmark;
    benchmark.device = m_analysis->device().name();
    benchmark.arithmetic = m_multiplier->arithmetic();
    benchmark.denseLibrary = m_multiplier->denseLibrary();
    benchmark.denseSeconds = timed("Timing the dense product", [&] { return m_multiplier->timeDense(silent); });
    benchmark.fullSeconds = timedAt(0.0);
    for (const RatioPoint& cut : cuts) {
        const double seconds = timedAt(cut.summary.threshold);
        benchmark.points.push_back({cut.targetRatio, cut.summary.validRatio, seconds, benchmark.denseSeconds / seconds,
                                    benchmark.fullSeconds / seconds, errorOfResult(silent).relative});
    }
    return benchmark;
}

MeasuredError Measurement::errorOfResult(const Progress& progress)
{
    MeasuredError error = summarise(m_multiplier->compareWithExact(progress), m_analysis->problem().shape());
    requireFinite(error.frobenius, m_analysis->problem().precision);
    return error;
}

} // namespace spamm
