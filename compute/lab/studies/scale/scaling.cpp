#include "compute/lab/studies/scale/scaling.h"

#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/measuring/error_aim.h"

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// Going by the largest one that was timed.
bool isDenseQuick(const Scaling& scaling, Index n)
{
    constexpr double mostSeconds = 10.0;
    const auto timed = std::ranges::find_if(scaling.points.rbegin(), scaling.points.rend(),
                                            [](const ScalingPoint& point) { return point.denseSeconds.has_value(); });
    return timed == scaling.points.rend() ||
           timed->denseSeconds.value_or(0.0) * std::pow(static_cast<double>(n) / static_cast<double>(timed->n), 3) <=
               mostSeconds;
}

} // namespace

void addPoint(Scaling& scaling, const std::shared_ptr<const Analysis>& analysis, const Progress& progress)
{
    requireNoUnderflow(*analysis, progress);
    const Problem& problem = analysis->problem();
    ScalingPoint point;
    point.source = problem.a->name();
    point.n = problem.a->rows();
    point.denseBytes = point.n * point.n * (inputBytes(problem.precision) + resultBytes(problem.precision));
    {
        Measurement searched(analysis, progress);
        point.threshold = thresholdForError(searched, {scaling.aim}, progress);
        const ProductOutcome probed =
            searched.multiply({.threshold = point.threshold, .measure = Measure::Probe}, progress);
        point.errorRelative = probed.error.value_or(MeasuredError{}).relative;
    }
    point.validProducts = analysis->products().countValid(point.threshold);

    // Loaded anew, so that the memory counts neither the search nor what others hold on the device.
    MemoryTally& memory = analysis->device().memory();
    memory.restartPeak();
    const Index heldByOthers = memory.peak();
    Measurement measurement(analysis, progress);
    const ProductOutcome timed =
        measurement.multiply({.threshold = point.threshold, .measure = Measure::None, .benchmark = true}, progress);
    point.seconds = timed.figures.seconds;
    point.peakBytes = std::max<Index>(timed.peakBytes - heldByOthers, 0);
    if (isDenseQuick(scaling, point.n)) {
        const DenseTiming dense = measurement.fastestDense(progress);
        point.denseSeconds = dense.seconds;
        if (scaling.denseLibrary.empty()) {
            scaling.denseLibrary = dense.name;
        } else if (dense.seconds && scaling.denseLibrary.find(dense.name) == std::string::npos) {
            scaling.denseLibrary += " or " + dense.name;
        }
    }
    scaling.points.insert(std::ranges::upper_bound(scaling.points, point.n, {}, &ScalingPoint::n), point);
}

} // namespace spamm
