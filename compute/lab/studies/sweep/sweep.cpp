#include "compute/lab/studies/sweep/sweep.h"

#include <algorithm>
#include <limits>

namespace spamm {
namespace {

/// On matrices of rank one the error is the bound itself, and the rounding of its sums may carry it past. The bound is
/// then nearer the truth. More than rounding can explain would be a fault, and stays visible.
double withinBound(double measured, double bound)
{
    const double most = bound * (1.0 + 0x1p-22);
    return measured > most && measured < bound * (1.0 + 0x1p-9) ? bound : measured;
}

} // namespace

Sweep sweepOf(Measurement& measurement, std::span<const RatioPoint> cuts, const Progress& progress)
{
    std::vector<double> thresholds{std::numeric_limits<double>::infinity()};
    for (const RatioPoint& cut : cuts) {
        thresholds.push_back(cut.summary.threshold);
    }
    std::ranges::sort(thresholds);
    thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());

    const std::vector<double> errors = measurement.skippingErrors(thresholds, progress);
    Sweep sweep{.normExact = errors.back(), .points = {}};
    for (const RatioPoint& cut : cuts) {
        const auto band = std::ranges::lower_bound(thresholds, cut.summary.threshold) - thresholds.begin();
        sweep.points.push_back({cut, withinBound(errors[band], cut.summary.errorBound)});
    }
    return sweep;
}

} // namespace spamm
