#include "compute/studies/sweep.h"

#include <algorithm>
#include <limits>

namespace spamm {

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
        sweep.points.push_back({cut, errors[band]});
    }
    return sweep;
}

} // namespace spamm
