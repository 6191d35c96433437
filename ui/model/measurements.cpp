// Stage 3. Stages 1 and 2 are in computations.cpp.

#include "compute/lab/run.h"
#include "ui/model/computations.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

/// Where the skipping error falls to this, between the points of the sweep. None if it is lower from the start.
std::optional<double> targetFor(const Sweep& sweep, double error)
{
    const auto next = std::ranges::find_if(sweep.points, [=](const SweepPoint& p) { return p.skippingError <= error; });
    if (next == sweep.points.begin() || next == sweep.points.end()) {
        return std::nullopt;
    }
    const SweepPoint& before = *std::prev(next);
    const double share = next->skippingError > 0.0 ? std::log(error / before.skippingError) /
                                                         std::log(next->skippingError / before.skippingError)
                                                   : 1.0;
    const double target = before.cut.targetRatio * std::pow(next->cut.targetRatio / before.cut.targetRatio, share);
    // Few digits read well in a command.
    return QString::number(target, 'g', 4).toDouble();
}

} // namespace

std::vector<LayerPoint> layerErrorsOf(const Subject& subject, const Progress& progress)
{
    // Layers have little to skip, so most of the points are at large ratios.
    constexpr std::array shares{0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
    const double nonzeroRatio = subject.prepared->analysis()->nonzeroRatio();
    const double ceiling = nonzeroRatio > 0.0 ? nonzeroRatio : 1.0;
    std::vector<LayerPoint> points;
    for (const double share : shares) {
        progress.report("Measuring the layer", static_cast<double>(points.size()) / shares.size());
        Record record =
            run({"conv", subject.problem, Cut::ratio(share * ceiling)}, *subject.prepared, progress.silent());
        const auto& errors = record.found<ConvErrors>();
        points.push_back({share * ceiling, errors.beforeMrelu.relative,
                          errors.afterMrelu ? errors.afterMrelu->relative : std::nullopt});
    }
    return points;
}

std::vector<double> targetsToTime(const Results& results, std::span<const double> errors)
{
    const double highest = results.targets.back();
    const double present = results.outcome.target();
    std::vector<double> targets{present > 0.0 ? std::min(present, highest) : results.targets.front(), highest};
    if (const std::optional<Sweep>& sweep = results.curves.sweep) {
        // Keeping more than it takes to reach the rounding floor gains nothing.
        const double least = results.curves.roundingFloor.value_or(0.0) / 2;
        for (const double error : errors) {
            if (const std::optional<double> target = targetFor(*sweep, std::max(error * sweep->normExact, least))) {
                targets.push_back(std::min(*target, highest));
            }
        }
    }
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
    return targets;
}

Curves measureOther(const Subject& subject, const ProblemSettings& other, std::span<const double> errors,
                    const Progress& progress)
{
    const Prepared& present = *subject.prepared;
    Preparation own([&](BackendChoice) { return present.analysis()->sharedDevice(); });
    Results results = resultsOf(own.prepare(other, present.operands(), Reach::Matrices, progress), other,
                                subject.arithmetics, Cut::ratio(1.0), progress);
    results.measureWith(subject.measuring);
    const Subject itself = Subject::of(results);
    Curves& curves = results.curves;
    curves.ratios = results.analysis->ratioCurve(results.targets, progress);
    curves.sweep = run(itself.requestAt("sweep", results.targets), *results.prepared, progress).found<Sweep>();
    if (subject.measuring.measure != Measure::None) {
        curves.roundingFloor = results.prepared->roundingFloor(subject.measuring.measure, progress);
    }
    curves.benchmark =
        run(itself.requestAt("bench", targetsToTime(results, errors)), *results.prepared, progress).found<Benchmark>();
    return curves;
}

} // namespace spamm::ui
