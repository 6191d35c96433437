// The steps of stage 3. Those of stages 1 and 2 are in computations.cpp.

#include "compute/lab/run.h"
#include "ui/model/computations.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

Record runAt(const std::string& study, const Subject& subject, const std::vector<double>& targets,
             const Progress& progress, const Listener& listener = {})
{
    return run({study, subject.problem, std::nullopt, subject.measuring, {{"ratios", targets}}}, *subject.prepared,
               progress, listener);
}

/// Takes the map out of the error.
PointError pointErrorOf(MeasuredError& error, Index validProducts)
{
    return {validProducts, error.frobenius, error.relative, TileMap::of(std::exchange(error.perTile, {})),
            nullptr,       nullptr};
}

Entry layerEntry(Record record)
{
    auto& errors = record.found<ConvErrors>();
    PointError error = pointErrorOf(errors.beforeMrelu, record.cut.summary.validProducts);
    error.ofLayer = std::make_shared<const ConvErrors>(std::move(errors));
    error.table = tableOf(record);
    return [error](Results& r) { r.error = error; };
}

Entry productEntry(Record record)
{
    auto& outcome = record.found<ProductOutcome>();
    const PointProduct product{record.cut.summary.validProducts, outcome.figures, outcome.peakBytes};
    const std::optional<PointError> error =
        outcome.error ? std::optional(pointErrorOf(*outcome.error, product.validProducts)) : std::nullopt;
    return [product, error](Results& r) {
        r.product = product;
        r.error = error;
    };
}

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

Entry loadMatrices(const Subject& subject, const Progress& progress)
{
    subject.prepared->measurement(progress);
    return [](Results& r) { r.matricesLoaded = true; };
}

Entry findAim(const Subject& subject, const Cut& cut, const Progress& progress)
{
    const double threshold =
        subject.prepared->withoutMatrices(cut, subject.measuring, subject.problem.mreluBias(), progress).value;
    return [cut, threshold](Results& r) { r.aimed = {cut, threshold}; };
}

Entry measureCut(const Subject& subject, const Cut& cut, const Progress& progress)
{
    Request request = productRequest(subject.problem, cut, subject.measuring);
    request.wanted.errorMap = true;
    Record record = run(request, *subject.prepared, progress);
    return subject.problem.layer ? layerEntry(std::move(record)) : productEntry(std::move(record));
}

Entry measureSweep(const Subject& subject, const std::vector<double>& targets, const Progress& progress)
{
    Record record = runAt("sweep", subject, targets, progress);
    return [sweep = record.found<Sweep>()](Results& r) { r.curves.sweep = sweep; };
}

Entry measureFloor(const Subject& subject, const Progress& progress)
{
    const double floor = subject.prepared->roundingFloor(subject.measuring.measure, progress);
    return [floor](Results& r) { r.curves.roundingFloor = floor; };
}

Entry measureLayer(const Subject& subject, const Progress& progress)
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
    return [points](Results& r) { r.layerErrors = points; };
}

Entry measureTruncation(const Subject& subject, const Progress& progress)
{
    Record record = run({"truncate", subject.problem}, *subject.prepared, progress);
    return [study = record.found<TruncationStudy>()](Results& r) { r.truncation = study; };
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

Entry measureSpeed(const Subject& subject, const std::vector<double>& targets, const Progress& progress)
{
    const auto entryOf = [](const std::any& found) -> Entry {
        return [benchmark = std::any_cast<Benchmark>(found)](Results& r) { r.curves.benchmark = benchmark; };
    };
    const auto hear = [&](const std::any& soFar) { subject.enterEarly(entryOf(soFar)); };
    return entryOf(runAt("bench", subject, targets, progress, hear).findings);
}

Entry measureScaling(const Subject& subject, const ScalingSettings& settings, const Progress& progress)
{
    const auto entryOf = [](const std::any& found) -> Entry {
        return [scaling = std::any_cast<Scaling>(found)](Results& r) { r.scaling = scaling; };
    };
    const auto hear = [&](const std::any& soFar) { subject.enterEarly(entryOf(soFar)); };
    return entryOf(run(scalingRequest(subject.problem, settings), *subject.prepared, progress, hear).findings);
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
    survey(*results.analysis, results.targets, progress)(results);
    measureSweep(itself, results.targets, progress)(results);
    if (subject.measuring.measure != Measure::None) {
        measureFloor(itself, progress)(results);
    }
    measureSpeed(itself, targetsToTime(results, errors), progress)(results);
    return results.curves;
}

} // namespace spamm::ui
