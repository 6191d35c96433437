// The steps of stages 1 and 2. Those of stage 3 are in measuring_steps.cpp.

#include "ui/model/computations.h"

#include "compute/lab/run.h"
#include "compute/matrix/guards/widening.h"
#include "compute/matrix/measuring/error_aim.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm::ui {
namespace {

constexpr int histogramBins = 48;
constexpr Index curvePoints = 64;

/// The ends are exact.
std::vector<double> logSpaced(double low, double high, int count)
{
    std::vector<double> values(count);
    for (int index = 0; index < count; ++index) {
        values[index] = std::exp(std::lerp(std::log(low), std::log(high), index / (count - 1.0)));
    }
    values.front() = low;
    values.back() = high;
    return values;
}

Histogram histogramOf(const ProductIndex& products, const Progress& progress)
{
    Histogram histogram;
    if (products.positive() == 0) {
        return histogram;
    }
    const double widening = products.largest() < 1.01 * products.smallest() ? 2.0 : 1.0;
    const double pastLargest = std::nextafter(products.largest(), std::numeric_limits<double>::infinity());
    histogram.edges = logSpaced(products.smallest() / widening, pastLargest * widening, histogramBins + 1);
    Index remaining = products.positive();
    for (int bin = 0; bin < histogramBins; ++bin) {
        progress.report("Counting products", static_cast<double>(bin) / histogramBins);
        const Index above = products.countValid(histogram.edges[bin + 1]);
        histogram.counts.push_back(remaining - above);
        remaining = above;
    }
    return histogram;
}

/// The corners of a periodic system's map hold larger norms than any tile half-way to them.
bool isPeriodic(const SparseGrid<double>& norms)
{
    const Index side = norms.rows();
    double halfWay = 0.0;
    double inCorners = 0.0;
    for (Index row = 0; side == norms.cols() && row < side; ++row) {
        const SparseLine<double> line = norms.row(row);
        for (Index at = 0; at < line.size(); ++at) {
            const Index distance = std::abs(line.cols[at] - row);
            if (8 * distance >= 7 * side) {
                inCorners = std::max(inCorners, line.values[at]);
            } else if (distance == side / 2) {
                halfWay = std::max(halfWay, line.values[at]);
            }
        }
    }
    // By more than noise does in a matrix without decay.
    return inCorners > 10.0 * halfWay;
}

NormDecay decayOf(const SparseGrid<double>& norms)
{
    constexpr Index mostPoints = 200;
    const bool wraps = isPeriodic(norms);
    const auto forEachCell = [&](const auto& visit) {
        for (Index row = 0; row < norms.rows(); ++row) {
            const SparseLine<double> line = norms.row(row);
            for (Index at = 0; at < line.size(); ++at) {
                visit(std::abs(wraps ? offsetOf(row, line.cols[at], norms.rows()) : line.cols[at] - row),
                      line.values[at]);
            }
        }
    };
    Index furthest = 0;
    forEachCell([&](Index distance, double) { furthest = std::max(furthest, distance); });
    const Index width = furthest / mostPoints + 1;
    std::vector<DecayPoint> points(furthest / width + 1);
    std::vector<double> counts(points.size());
    forEachCell([&](Index distance, double norm) {
        DecayPoint& point = points[distance / width];
        point = {point.distance + static_cast<double>(distance), std::max(point.largest, norm),
                 point.typical + std::log(norm)};
        ++counts[distance / width];
    });
    for (std::size_t bin = 0; bin < points.size(); ++bin) {
        points[bin].distance /= counts[bin];
        points[bin].typical = std::exp(points[bin].typical / counts[bin]);
    }
    std::erase_if(points, [](const DecayPoint& point) { return point.largest == 0.0; });
    return {std::move(points), wraps};
}

LoadedMatrix loadedMatrix(const std::shared_ptr<const NormMap>& map)
{
    return {normsOf(map), map->flushedEntries};
}

std::shared_ptr<const GivenOrder> givenOrderOf(const Prepared& prepared, const Progress& progress)
{
    const std::shared_ptr<const Analysis>& given = prepared.given();
    return std::make_shared<const GivenOrder>(
        GivenOrder{given, !prepared.reordering()->changesOrder(), normsOf(given->maps().a),
                   given->ratioCurve(given->spacedTargets(curvePoints), progress)});
}

/// The bounds have a cell wherever a product is positive, and mapping more than these would hold up the slider.
bool areBoundsSmall(const Analysis& analysis)
{
    constexpr Index mostCells = Index{1} << 18;
    const Shape tiles = analysis.problem().tiles();
    return std::min(tiles.m * tiles.n, analysis.products().positive()) <= mostCells;
}

BoundMap boundMapOf(Evaluation& cut)
{
    return {cut.summary.validProducts, TileMap::of(std::move(cut.maps.bounds))};
}

} // namespace

Results load(Preparation& preparation, const ProblemSettings& settings, const Cut& cut, const Progress& progress)
{
    validate(sliderRequest(settings, cut, std::nullopt));
    const std::shared_ptr<Prepared> prepared = preparation.prepare(settings, Reach::NormMaps, progress);
    const Analysis& analysis = *prepared->analysis();
    Results results = resultsOf(prepared, settings, analysis.device().mixedArithmetics(settings.tile), cut, progress);
    results.estimatedFloor = settings.precision == Precision::Fp32 ? estimatedFloor(analysis, progress) : 0.0;
    return results;
}

Results resultsOf(std::shared_ptr<Prepared> whole, const ProblemSettings& settings, std::vector<Precision> arithmetics,
                  const Cut& cut, const Progress& progress)
{
    Results results;
    results.settings = settings;
    results.arithmetics = std::move(arithmetics);
    results.prepared = std::move(whole);
    const Prepared& prepared = *results.prepared;
    results.analysis = prepared.analysis();
    const Analysis& analysis = *results.analysis;

    const Operands& operands = prepared.operands();
    results.a = loadedMatrix(analysis.maps().a);
    results.b = analysis.maps().b == analysis.maps().a ? results.a : loadedMatrix(analysis.maps().b);
    if (operands.layer) {
        results.outputShape = operands.layer->outputShape();
    }
    if (prepared.reordering()) {
        results.given = givenOrderOf(prepared, progress);
    }
    results.targets = analysis.spacedTargets(curvePoints);
    const Cut first = cut.needsMatrices() ? Cut::threshold(guessedThreshold(analysis.products(), cut.value)) : cut;
    results.outcome = outcomeOf(Subject::of(results), first, std::nullopt, progress);
    results.curves.matrices = matrixNames(settings);
    results.curves.tile = settings.tile;
    results.curves.precision = settings.precision;
    results.curves.folder = folderOf(settings);
    results.curves.device = QString::fromStdString(prepared.devices().name);
    results.curves.totalProducts = analysis.products().total();
    results.curves.nonzeroRatio = analysis.nonzeroRatio();
    return results;
}

CutOutcome outcomeOf(const Subject& subject, const Cut& cut, std::optional<Index> devices, const Progress& progress)
{
    const bool withBounds = areBoundsSmall(*subject.prepared->analysis());
    Request request = sliderRequest(subject.problem, cut, devices);
    request.wanted.cutMaps = withBounds ? CutMaps::WorkloadAndBounds : CutMaps::Workload;
    Record record = run(request, *subject.prepared, progress);
    CutOutcome outcome{cut,
                       record.cut.summary,
                       TileMap::of(std::move(record.cut.maps.workload)),
                       withBounds ? std::optional(boundMapOf(record.cut)) : std::nullopt,
                       record.cut.inGivenOrder,
                       devices ? std::move(record.found<std::vector<DeviceSplit>>()) : std::vector<DeviceSplit>(),
                       tableOf(record),
                       {},
                       {}};
    if (subject.problem.precision == Precision::Mixed && !subject.arithmetics.empty()) {
        const Analysis& analysis = *subject.prepared->analysis();
        outcome.bands = arithmeticBands(analysis.products(), subject.arithmetics, outcome.summary.threshold);
        const auto& workload = *std::get<std::shared_ptr<const SparseGrid<std::int32_t>>>(outcome.workload.cells());
        outcome.widestArithmetics = TileMap::of(widestArithmetics(analysis, outcome.bands, workload, progress));
    }
    return outcome;
}

Entry mapBounds(const Subject& subject, const Cut& cut, const Progress& progress)
{
    Evaluation evaluation = subject.prepared->evaluate(cut, CutMaps::WorkloadAndBounds, progress);
    return [bounds = boundMapOf(evaluation)](Results& r) { r.outcome.bounds = bounds; };
}

Entry survey(const Analysis& analysis, std::span<const double> targets, const Progress& progress)
{
    return [ratios = analysis.ratioCurve(targets, progress), histogram = histogramOf(analysis.products(), progress),
            decay = decayOf(analysis.maps().a->norms)](Results& r) {
        // A recorded sweep has brought its own.
        if (r.curves.ratios.empty()) {
            r.curves.ratios = ratios;
        }
        r.decay = decay;
        r.histogram = histogram;
    };
}

} // namespace spamm::ui
