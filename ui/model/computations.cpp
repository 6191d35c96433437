// Stages 1 and 2. Stage 3 is in measurements.cpp.

#include "ui/model/computations.h"

#include "compute/lab/run.h"
#include "compute/matrix/guards/widening.h"
#include "compute/matrix/measuring/error_aim.h"
#include "compute/matrix/ordering/default_order.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

constexpr Index curvePoints = 64;

/// Of each row, or of each column.
std::shared_ptr<const std::vector<double>> largestNorms(const SparseGrid<double>& norms, bool ofRows)
{
    std::vector<double> largest(ofRows ? norms.rows() : norms.cols());
    for (Index row = 0; row < norms.rows(); ++row) {
        const SparseLine<double> line = norms.row(row);
        for (Index at = 0; at < line.size(); ++at) {
            double& sofar = largest[ofRows ? row : line.cols[at]];
            sofar = std::max(sofar, line.values[at]);
        }
    }
    return std::make_shared<const std::vector<double>>(std::move(largest));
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
    const auto& [a, b] = analysis.maps();
    results.a = {normsOf(a), a->flushedEntries, largestNorms(b->norms, true)};
    results.b = {b == a ? results.a.norms : normsOf(b), b->flushedEntries, largestNorms(a->norms, false)};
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
    results.curves.device = QString::fromStdString(prepared.started().name);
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

BoundMap boundsOf(const Subject& subject, const Cut& cut, const Progress& progress)
{
    Evaluation evaluation = subject.prepared->evaluate(cut, CutMaps::WorkloadAndBounds, progress);
    return boundMapOf(evaluation);
}

bool looksScattered(const Prepared& prepared, const Progress& progress)
{
    const Problem& problem = prepared.analysis()->problem();
    return !prepared.reordering() && !prepared.operands().layer && canReorder(problem) &&
           isScattered(*problem.a, *problem.b, progress);
}

} // namespace spamm::ui
