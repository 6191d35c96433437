#include "compute/solvers/temperature/scout.h"

#include "compute/solvers/check/band_edges.h"
#include "compute/solvers/fold.h"

namespace spamm {
namespace {

FermiLevel acrossGap(const DeviceResult& x, const Levels& levels, const Probes& probes)
{
    const auto occupied = static_cast<Index>(std::llround(x.figures.trace));
    if (occupied == 0 || occupied == probes.rows()) {
        return {occupied == 0 ? levels.lowest : levels.highest, std::nullopt, occupied};
    }
    const Sketch sketch{levels.h.matrix.get(), x.matrix.get(), levels.h.scale};
    const GapEdges gap = bandEdgesOf(sketch, {{levels.lowest, levels.highest}, 0.1, 0.0, 0.0}, probes).seen;
    return {gap.middle(), gap, occupied};
}

} // namespace

FermiLevel scout(Stepper& stepper, const Levels& levels, const Filling& filling, double coarsest)
{
    constexpr double coarseError = 3e-3;
    constexpr std::size_t mostSteps = 200;
    const auto rows = static_cast<double>(stepper.size());
    // From an occupation of 1/4 to one of 3/4.
    const double thermalWidth = 2 * std::log(3.0) * filling.temperature / levels.width();
    std::vector<Fold> folds;
    const auto resolved = [&] { return unfolded(folds, 0.75) - unfolded(folds, 0.25); };
    const auto weight = [&] {
        const double resolution = std::clamp(thermalWidth / resolved(), coarsest, 1.0);
        return stepper.budget().weightFor(coarseError * resolution);
    };

    DeviceResult x = levels.places(stepper, weight());
    DeviceResult spare;
    double target = std::clamp(levels.placeOf(filling.potential.value_or(0.0)), 0.0, 1.0);
    while (folds.size() < mostSteps) {
        stepper.report("Looking for the chemical potential");
        const ResultFigures& now = x.figures;
        const double defect = now.trace - now.norm * now.norm;
        const bool isWhole = filling.potential || std::abs(filling.occupied - std::round(now.trace)) < 1e-9;
        if (defect < 0.02 && defect > -1.0 && isWhole && std::abs(now.trace - std::round(now.trace)) < 0.1) {
            return acrossGap(x, levels, stepper.probes());
        }
        if (resolved() <= thermalWidth || !(defect > -std::max(1.0, rows / 100))) {
            break;
        }
        const Fold down = Fold::square(0.0);
        const Fold up = Fold::reflected(1.0);
        const bool goesDown = filling.potential ? target > 0.5 : now.trace > filling.occupied;
        const Fold& fold = folds.emplace_back(goesDown ? down : up);
        target = fold(target);
        StepPlan plan = fold.planFor(*x.matrix, weight());
        plan.kind = StepKind::Scout;
        plan.reachesResult = false;
        stepper.take(plan, spare);
        std::swap(x, spare);
    }
    return {levels.energyAt(unfolded(folds, 0.5)), std::nullopt};
}

} // namespace spamm
