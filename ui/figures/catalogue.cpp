#include "ui/figures/catalogue.h"

#include "ui/figures/builders.h"
#include "ui/figures/chart_setting.h"
#include "ui/text/number_text.h"

#include <algorithm>
#include <stdexcept>

namespace spamm::ui {
namespace {

FigureKind ofIteration(const char* key, Place place, const char* tab, const char* name, const char* help,
                       Figure (*build)(const State&, const IterationResults&))
{
    return {key, place, tab, name, help, nullptr, std::nullopt, build};
}

/// For both jobs.
template <Figure (*Build)(const State&)>
FigureKind ofAnyJob(const char* key, Place place, const char* tab, const char* name, const char* help)
{
    const auto build = [](const State& state, const auto&) { return Build(state); };
    return {key, place, tab, name, help, build, std::nullopt, build};
}

FigureKind where(bool (*exists)(const Session&), FigureKind kind)
{
    kind.exists = exists;
    return kind;
}

bool isOfMatrices(const Session& session)
{
    return !session.problem.layer;
}

bool hasStructure(const Session& session)
{
    return !structureSourceOf(session.problem, session.structure).empty();
}

bool mayHaveStructure(const Session& session)
{
    return hasStructure(session) || (!session.records.isEmpty() && isOfMatrices(session));
}

bool showsRanks(const Session& session)
{
    return session.showsRanks();
}

bool isMixed(const Session& session)
{
    return session.problem.precision == Precision::Mixed;
}

bool isOfDensity(const Session& session)
{
    return session.iteration && session.iteration->job == IterationSettings::Job::Density;
}

Figure noFigure(const State& /*state*/)
{
    return {};
}

std::optional<Figure> built(const FigureKind& kind, const State& state)
{
    if (state.session.iteration) {
        return state.iteration ? std::optional(kind.buildForIteration(state, *state.iteration)) : std::nullopt;
    }
    return state.results ? std::optional(kind.build(state, *state.results)) : std::nullopt;
}

} // namespace

const std::vector<FigureKind>& catalogue()
{
    static const std::vector<FigureKind> kinds{
        {keys::normsA, Place::MapOfA, "Tile norms of A", "Tile norms of A",
         "The Frobenius norm a[i,l] of each tile of A. Scroll to zoom down to the entries, drag to pan, double-click "
         "to reset.",
         normsOfA},
        {keys::normsB, Place::MapOfB, "Norms of B", "Tile norms of B",
         "The Frobenius norm b[l,j] of each tile of B. Scroll to zoom, drag to pan, double-click to reset.", normsOfB},
        {keys::decay, Place::MapOfB, "Decay", "Decay of the tile norms of A",
         "The stored tile norms by their distance from the diagonal: the largest, and the geometric mean. Two tiles "
         "above √τ have a valid product; one below the solid line has none at all.",
         decayChart},
        {keys::workload, Place::MapOfC, "Workload", "Workload of C",
         "How many tile products are computed for each tile of C. Click a tile to see which.", workloadMap},
        {keys::arithmeticMap, Place::MapOfC, "Bits", "Arithmetic of each tile of C",
         "In mixed precision, the widest arithmetic that any of a tile's valid products needs.", arithmeticMap,
         std::nullopt, nullptr, isMixed},
        {keys::boundMap, Place::MapOfC, "Bound", "Absolute error bound for each tile of C",
         "The sum of the skipped a[i,l]·b[l,j] for each tile of C: skipping cannot cost that tile more.", boundMap},
        {keys::errorMap, Place::MapOfC, "Tile errors", "Absolute error in each tile of C",
         "The Frobenius norm of the computed tile minus the fp64 product: skipping, rounding and dropping together.",
         errorMap},
        ofAnyJob<noFigure>(keys::findings, Place::Products, "Findings", "Findings",
                           "Where the gain comes from, where the time goes, and what to try next."),
        {keys::validRatio, Place::Products, "Ratio and τ", "Valid ratio and threshold",
         "The share of tile products that each target really keeps, and the threshold τ that it takes. Equal products "
         "(ties) lift the share above its target; zero products put a ceiling on it. Click or drag to set the target.",
         validRatioChart},
        {keys::histogram, Place::Products, "Histogram", "Norm products",
         "All non-zero products a[i,l]·b[l,j], and where τ cuts them. Click or drag to set τ.", histogramChart},
        ofIteration(keys::stepWork, Place::Products, "Work", "Valid products and stored tiles of each step",
                    "The tile products that each step computes, and the tiles that its result keeps. Click or drag to "
                    "show a step.",
                    stepWorkChart),
        ofIteration(keys::stepThreshold, Place::Products, "Threshold", "Threshold of each step",
                    "Early steps need a smaller τ, since their errors grow the most. Click or drag to show a step.",
                    stepThresholdChart),
        {keys::tileProducts, Place::Products, "Tile", "Products of one tile of C",
         "The non-zero products a[i,l]·b[l,j] of the selected tile of C. Click or drag to set τ.", tileProductsChart,
         std::nullopt, stepTileChart},
        {keys::error, Place::Error, "Error", "Error against target ratio",
         "The total error is that of skipping and rounding together. The bound on the skipping error needs the tile "
         "norms "
         "alone. Click the legend to show or hide a curve, and click or drag to set the target.",
         errorChart},
        {keys::time, Place::Speed, "Time", "Time against error",
         "The median time of a product, with the spread of its runs, against its relative error. The dense product "
         "starts at the error that rounding leaves. Lower and further left is better.",
         timeChart},
        {keys::speedup, Place::Speed, "Speed-up", "Speed-up against target ratio",
         "The time of the dense product over that of SpAMM, with its norms and scheduling included. Where the "
         "dense product does not fit, SpAMM with nothing skipped takes its place.",
         speedupChart},
        {keys::speedupByError, Place::Speed, "By error", "Speed-up against error",
         "The same speed-up, against the relative error of the product that was timed.", speedupByErrorChart},
        {keys::layerError, Place::Error, "Layer", "Error of the layer",
         "The measured relative error of the layer's output, before and after MReLU. Click or drag to set the target.",
         layerErrorChart, Study::Convolution},
        {keys::givenNorms, Place::MapOfA, "Before reordering", "Tile norms of A before reordering",
         "The tile norms of A in the order that it was given in. All other maps are in the new order.", givenNormsOfA,
         Study::Reordering},
        {keys::reordering, Place::Error, "Reordering", "Error bound before and after reordering",
         "The bound on the skipping error that each valid ratio gives, in either order. Click or drag to set the "
         "target.",
         reorderingChart, Study::Reordering},
        truncationFigures().at(0),
        truncationFigures().at(1),
        {keys::deviceMap, Place::MapOfC, "GPUs", "Predicted split over GPUs",
         "Which GPU would compute each tile row of C, over the workload. Predicted from the workload alone.", deviceMap,
         Study::Devices},
        {keys::deviceLoads, Place::Products, "Loads", "Predicted load of each GPU",
         "The valid products that each GPU would compute. The legend gives each split's imbalance: the largest load "
         "over the mean.",
         deviceLoadsChart, Study::Devices},
        {keys::scalingTime, Place::Speed, "Scaling", "Time against size",
         "The time of the square of each matrix at one relative error, beside the dense product where that is quick.",
         scalingTimeChart, Study::Scaling},
        {keys::scalingMemory, Place::Error, "Memory", "Memory against size",
         "What the matrix, its square and the work space take, beside two dense arrays.", scalingMemoryChart,
         Study::Scaling},
        ofIteration(keys::stepLeft, Place::MapOfA, "Left factor", "Tile norms of the step's left factor",
                    "The Frobenius norm of each tile. Move the step slider to watch the matrix fill in and thin out.",
                    stepLeftMap),
        ofIteration(keys::stepRight, Place::MapOfB, "Right factor", "Tile norms of the step's right factor",
                    "The Frobenius norm of each tile. Move the step slider to watch the matrix fill in and thin out.",
                    stepRightMap),
        ofIteration(keys::stepWorkload, Place::MapOfC, "Workload", "Workload of the step",
                    "How many tile products are computed for each tile. A symmetric product needs one triangle. Click "
                    "a tile to see which.",
                    stepWorkloadMap),
        ofIteration(keys::stepError, Place::Error, "Error", "Error from each step",
                    "Where the final error comes from: the probed error of each step, times how much of it is expected "
                    "to reach the result. In a factor of S, later steps mend the errors of earlier ones. Click or drag "
                    "to show a step.",
                    stepErrorChart),
        ofIteration(keys::residual, Place::Error, "Residual", "Residual of each step",
                    "How far the iteration is from its end: the size of Z·Y − I or Zᵀ·S·Z − I for each row, then "
                    "trace(X − X²) for "
                    "each occupied orbital. Click or drag to show a step.",
                    residualChart),
        where(
            isOfDensity,
            ofIteration(keys::occupation, Place::Error, "Occupation", "Occupation of the orbitals",
                        "How much of an orbital of each energy is in the density matrix: the Fermi function around the "
                        "chemical potential μ, or without a temperature a step in the gap.",
                        occupationChart)),
        ofIteration(keys::stepTime, Place::Speed, "Time", "Time of each step",
                    "With its scheduling, sums and norms. The probes come on top. Click or drag to show a step.",
                    stepTimeChart),
        ofIteration(keys::errorByThreshold, Place::Speed, "Error by τ", "Final error against threshold",
                    "Each point is a whole iteration with one τ for all its steps.", errorByThresholdChart),
        ofIteration(keys::errorByTime, Place::Speed, "Error by time", "Final error against time",
                    "Each point is a whole iteration. The line is the dense eigensolver, for all eigenvectors in fp64.",
                    errorByTimeChart),
        where(isOfMatrices, ofAnyJob<resultMap>(
                                keys::result, Place::MapOfC, "Result", "Tile norms of the result",
                                "The Frobenius norm of each tile of the computed result. Zoom in to see its entries.")),
        where(showsRanks, ofAnyJob<rankMap>(keys::rankMap, Place::MapOfC, "Ranks", "The rows of each rank",
                                            "Which rank has held each tile row, over the workload of a product or the "
                                            "first matrix of an iteration.")),
        where(showsRanks,
              ofAnyJob<rankLoadsChart>(
                  keys::rankLoads, Place::Products, "Shares", "Valid products of each rank",
                  "The tile products that each rank has computed. The imbalance is the largest share over the mean.")),
        where(showsRanks,
              ofAnyJob<rankTrafficChart>(
                  keys::rankTraffic, Place::Error, "Traffic", "Traffic of each rank",
                  "The bytes that each rank has sent and received, beside the most memory that it has held.")),
        where(showsRanks,
              ofAnyJob<rankTimeChart>(
                  keys::rankTime, Place::Speed, "Waiting", "Time of each rank",
                  "How long each rank has worked, and how long it has exchanged messages or waited for the others.")),
        where(mayHaveStructure,
              ofAnyJob<distanceChart>(keys::distance, Place::MapOfB, "Distance", "Decay with distance",
                                      "The entries of some hundred rows, by the distance between their two atoms or "
                                      "points. Over the fitted length, the largest fall by a factor of e.")),
        where(isOfMatrices,
              ofAnyJob<spaceFigure>(keys::structure, Place::MapOfB, "Space", "The structure",
                                    "The atoms or points. Drag to turn them, with Shift to move them, and "
                                    "scroll to zoom. Click one to see its tiles.")),
    };
    return kinds;
}

std::string timedStudyOf(const FigureKind& kind)
{
    if (kind.study) {
        return kindOf(*kind.study).timed.value_or(TimedStudy()).command;
    }
    if (kind.key == keys::errorByThreshold || kind.key == keys::errorByTime) {
        return "thresholds";
    }
    return kind.place == Place::Speed && kind.build != nullptr ? "bench" : "";
}

const FigureKind& kindOf(const QString& key)
{
    const auto kind = std::ranges::find(catalogue(), key, &FigureKind::key);
    if (kind == catalogue().end()) {
        throw std::out_of_range("no figure is called " + key.toStdString());
    }
    return *kind;
}

Figure figureOf(const QString& key, const State& state)
{
    const FigureKind& kind = kindOf(key);
    if (!kind.isIn(state.session)) {
        return {kind.name, Absence{"Its study is switched off."}, {}};
    }
    std::optional<Figure> found = built(kind, state);
    if (!found) {
        return {kind.name, Absence{state.notice || state.paused ? "No matrices are loaded." : "Loading…"}, {}};
    }
    Figure figure = std::move(*found);
    if (figure.title.isEmpty()) {
        figure.title = kind.name;
    }
    if (Chart* chart = std::get_if<Chart>(&figure.content); chart && state.session.view.charts.contains(key)) {
        applySetting(state.session.view.charts.at(key), *chart);
    }
    if (const StoredPtr record = state.recordOf(timedStudyOf(kind))) {
        figure.isPartial = record->isPartial;
    }
    if (timedStudyOf(kind) == "bench" && !state.comparisons.empty()) {
        figure.isPartial = true;
    }
    if (const std::optional<IterationResults>& run = state.iteration;
        run && figure.chart() && figure.chart()->choosesStep) {
        figure.isPartial = !run->finished && run->failure.isEmpty();
    }
    const bool followsCut = key == keys::decay || (kind.place != Place::MapOfA && kind.place != Place::MapOfB) ||
                            state.session.view.selected;
    if (state.outdated) {
        figure.outdated = "Earlier settings";
    } else if (state.cutLagging && followsCut) {
        figure.outdated = "Earlier τ";
    }
    return figure;
}

QString frontFigure(const Session& session, Place place)
{
    const FigureKind* front = nullptr;
    for (const FigureKind& kind : catalogue()) {
        if (kind.place == place && kind.isIn(session) && (!front || session.view.frontFigures.contains(kind.key))) {
            front = &kind;
        }
    }
    if (front->key != keys::normsB || session.view.frontFigures.contains(keys::normsB)) {
        return front->key;
    }
    if (hasStructure(session) && session.records.isEmpty()) {
        return keys::structure;
    }
    // Where B is A, its map would say nothing new.
    return session.problem.b || session.problem.layer ? keys::normsB : keys::decay;
}

std::optional<Place> enlargedPlace(const ViewSettings& view)
{
    const auto kind = std::ranges::find(catalogue(), view.enlarged, &FigureKind::key);
    return kind == catalogue().end() ? std::nullopt : std::optional(kind->place);
}

void bringToFront(ViewSettings& view, const QString& key)
{
    const Place place = kindOf(key).place;
    for (const FigureKind& kind : catalogue()) {
        if (kind.place == place) {
            view.frontFigures.removeAll(kind.key);
        }
    }
    view.frontFigures << key;
}

Figure awaited(const State& state)
{
    if (state.outdated && state.notice && !state.paused) {
        return {{}, Absence{"The present settings did not load."}, {}};
    }
    return {{}, Absence{state.paused ? "Stopped. Press F5 to go on." : "Computing…"}, {}};
}

Figure notRecorded()
{
    return {{}, Absence{"The record does not hold this.", true}, {}};
}

Figure notTimed(const State& state, const Results& results, const std::string& study, const QString& offer)
{
    if (state.asked.contains(study) || results.isRecorded() || !results.measurementFailure.isEmpty()) {
        return unmeasured(state, results);
    }
    return {{}, Absence{offer}, {}};
}

Figure unmeasured(const State& state, const Results& results)
{
    if (results.isRecorded()) {
        return notRecorded();
    }
    if (results.measurementFailure.isEmpty()) {
        return awaited(state);
    }
    return {{}, Absence{sentence("not measured: " + results.measurementFailure)}, {}};
}

} // namespace spamm::ui
