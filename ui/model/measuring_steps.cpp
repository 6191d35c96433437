// The steps of stage 3. Those of stages 1 and 2 are in computations.cpp.

#include "compute/run/run.h"
#include "ui/model/computations.h"

#include <algorithm>

namespace spamm::ui {
namespace {

constexpr std::size_t benchmarkStride = 9;

Record runAt(const std::string& study, const Subject& subject, const std::vector<double>& targets,
             const Progress& progress)
{
    return run({study, subject.problem, std::nullopt, subject.measuring, {{"ratios", targets}}}, *subject.prepared,
               progress);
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

} // namespace

Entry loadMatrices(const Subject& subject, const Progress& progress)
{
    subject.prepared->measurement(progress);
    return [](Results& r) { r.matricesLoaded = true; };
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
    return [sweep = record.found<Sweep>(), table = tableOf(record)](Results& r) {
        r.curves.sweep = sweep;
        r.sweepTable = table;
    };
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
    return [study = record.found<TruncationStudy>(), table = tableOf(record)](Results& r) {
        r.truncation = study;
        r.truncationTable = table;
    };
}

Entry measureSpeed(const Subject& subject, std::span<const double> curve, double presentTarget,
                   const Progress& progress)
{
    std::vector<double> targets{presentTarget > 0.0 ? std::min(presentTarget, curve.back()) : curve.front(),
                                curve.back()};
    for (std::size_t index = 0; index < curve.size(); index += benchmarkStride) {
        targets.push_back(curve[index]);
    }
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
    Record record = runAt("bench", subject, targets, progress);
    return [benchmark = record.found<Benchmark>(), table = tableOf(record)](Results& r) {
        r.curves.benchmark = benchmark;
        r.benchmarkTable = table;
    };
}

} // namespace spamm::ui
