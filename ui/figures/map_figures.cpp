#include "ui/figures/axes.h"
#include "ui/figures/builders.h"
#include "ui/text/iteration_text.h"
#include "ui/text/number_text.h"
#include "ui/text/study_text.h"

#include <algorithm>

namespace spamm::ui {
namespace {

MapSide sideOf(Dimension dimension, const QString& label, const ViewSettings& view, const Problem& problem)
{
    const Shape shape = problem.shape();
    const Index elements = std::array{shape.m, shape.k, shape.n}.at(static_cast<std::size_t>(dimension));
    const auto tiles = static_cast<double>(tilesAlong(elements, problem.tile));
    Interval shown{0.0, tiles};
    if (const auto zoom = view.zoom.find(dimension); zoom != view.zoom.end()) {
        const auto edge = static_cast<double>(edgeOf(problem.tile));
        const double size = std::clamp(zoom->second.size() / edge, 1.0, tiles);
        const double low = std::clamp(zoom->second.low / edge, 0.0, tiles - size);
        shown = {low, low + size};
    }
    const QString index = QString("ilj").at(static_cast<qsizetype>(dimension));
    return {dimension, {label + index, {shown.low - 0.5, shown.high - 0.5}, false, Axis::Format::Whole}, elements};
}

struct MapRecipe {
    const char* key;
    Dimension rows;
    Dimension cols;
    const char* quantity;
    bool counts = false; ///< Whole numbers, which read best on a linear scale.
};

bool isHairline(const TileMap& map)
{
    return map.rows() == map.cols() && map.rows() >= 512 && 25 * (2 * map.reach() + 1) < map.rows();
}

void addSites(Map& map, const State& state)
{
    const PlacementPtr& placement = state.details.placement;
    if (!placement || map.rows.elements != placement->structure().rows()) {
        return;
    }
    map.placement = placement;
    if (const std::optional<Index> site = state.session.view.space.site;
        site && *site < placement->structure().sites()) {
        for (const Index place : placement->placesOf(*site)) {
            map.lit.push_back(place / map.tileEdge);
        }
        std::ranges::sort(map.lit);
        map.lit.erase(std::ranges::unique(map.lit).begin(), map.lit.end());
    }
}

/// Where the zoom is close enough, and they have been read.
Figure withEntries(Figure figure, const SourcePtr& matrix, const State& state)
{
    Map& map = std::get<Map>(figure.content);
    const std::pair sides(map.rows.dimension, map.cols.dimension);
    const std::optional<Block> block =
        blockInSight(state.session.view, sides.first, sides.second, *matrix, tileSizeOf(map.tileEdge));
    const auto known = state.details.entries.find(sides);
    if (block && !map.alongDiagonal && known != state.details.entries.end() && known->second->matrix == matrix &&
        known->second->covers(*block)) {
        map.entries = known->second;
        map.colours.label = "Magnitude of the entry";
        map.threshold = 0.0;
    }
    return figure;
}

Figure mapFigure(const MapRecipe& recipe, const TileMap& values, const State& state, const ShownProduct& shown)
{
    const ViewSettings& view = state.session.view;
    const Problem& problem = *shown.problem;
    const auto chosen = view.colours.find(recipe.key);
    const ColourSetting colours = chosen != view.colours.end() ? chosen->second : ColourSetting{!recipe.counts, {}};

    Map map;
    map.values = values;
    map.name = recipe.rows == Dimension::L ? "B" : QString(recipe.cols == Dimension::L ? "A" : "C");
    map.rows = sideOf(recipe.rows, "Tile row ", view, problem);
    map.cols = sideOf(recipe.cols, "Tile column ", view, problem);
    map.tileEdge = edgeOf(problem.tile);
    map.ramp = view.ramp;
    double least = 0.0;
    if (!map.isOfProduct()) {
        // Smaller tiles are never used, so their colours tell nothing.
        least = shown.threshold / std::max(1.0, (recipe.rows == Dimension::I ? shown.b : shown.a).largest());
        map.threshold = shown.threshold;
    }
    map.colours =
        colourAxis(values, colours, recipe.quantity, recipe.counts ? Axis::Format::Whole : Axis::Format::Number, least);
    addSites(map, state);
    map.coloursLocked = colours.locked.has_value();
    if (values.rows() == values.cols() && view.alongDiagonal.value_or(isHairline(shown.a))) {
        // No narrower than A, so that the axis holds still for most of a drag.
        const auto reach = static_cast<double>(std::min(std::max(values.reach(), shown.a.reach()), values.rows() / 2));
        map.alongDiagonal = true;
        map.cols.axis = {"Tiles right of the diagonal", {-reach - 0.5, reach + 0.5}, false, Axis::Format::Whole};
    }
    if (const std::optional<Tile>& tile = view.selected; map.isOfProduct()) {
        map.selected = tile && tile->row < values.rows() && tile->col < values.cols() ? tile : std::nullopt;
    } else if (const std::optional<Selection> selection = selectionOf(state, shown); selection && !map.alongDiagonal) {
        map.strip = Strip{recipe.rows == Dimension::I ? selection->tile.row : selection->tile.col, selection->kept};
    }
    return {{}, std::move(map), {}};
}

Figure mapFigure(const MapRecipe& recipe, const TileMap& values, const State& state, const Results& results)
{
    return mapFigure(recipe, values, state, ShownProduct::of(results));
}

Figure stepMap(const MapRecipe& recipe, TileMap StepMaps::* values, const State& state, const IterationResults& run)
{
    const bool isLeft = values == &StepMaps::left;
    const bool lacksSteps = run.records.isEmpty() || run.steps.empty() || !run.steps.front().factors.a;
    if (!run.maps && !recipe.counts && lacksSteps && (isLeft || run.problem.b)) {
        Figure given = mapFigure(recipe, isLeft ? run.normsOfFirst : run.normsOfSecond, state,
                                 {&run.matrices(), run.normsOfFirst, run.normsOfSecond});
        Map& map = std::get<Map>(given.content);
        map.name = isLeft && run.settings.job == IterationSettings::Job::Density ? "F" : "S";
        map.colours.label += " of " + map.name;
        given.title = "Tile norms of " + map.name;
        return given;
    }
    if (!run.maps) {
        return awaitedSteps(state, run);
    }
    const Step& step = run.steps[run.maps->number - 1];
    const FactorNames factors = factorsOf(step.kind);
    const QString name = toQString(isLeft ? factors.left : factors.right);
    Figure figure = mapFigure(recipe, (*run.maps).*values, state, ShownProduct::of(run, *run.maps));
    Map& map = std::get<Map>(figure.content);
    map.name = recipe.counts ? "the product" : name;
    map.colours.label += recipe.counts ? "" : " of " + name;
    figure.title = stepTitle(step, run.maps->number) + (recipe.counts ? ", workload" : ", tile norms of " + name);
    return figure;
}

Figure factorMap(const MapRecipe& recipe, const LoadedMatrix& factor, const SourcePtr& matrix, const State& state,
                 const Results& results)
{
    Figure figure = mapFigure(recipe, factor.norms, state, results);
    std::get<Map>(figure.content).partners = state.session.view.dimsUnused ? factor.partners : nullptr;
    return withEntries(std::move(figure), matrix, state);
}

} // namespace

Figure resultMap(const State& state)
{
    if (state.isRecorded()) {
        return notRecorded();
    }
    if (!state.details.failure.isEmpty() && state.currentResult() == nullptr) {
        return {{}, Absence{sentence("not computed: " + state.details.failure)}, {}};
    }
    const std::optional<KeptResult>& kept = state.details.result;
    if (!kept) {
        return state.results ? unmeasured(state, *state.results) : awaited(state);
    }
    const Problem& problem = state.prepared()->analysis()->problem();
    Figure figure = mapFigure({keys::result, Dimension::I, Dimension::J, "Frobenius norm"}, kept->norms, state,
                              ShownProduct{&problem, kept->norms, kept->norms});
    if (state.iteration) {
        std::get<Map>(figure.content).name =
            state.iteration->settings.job == IterationSettings::Job::Density ? "D" : "Z";
    }
    figure.title = "Tile norms of " + figure.map()->name;
    figure.outdated = state.currentResult() ? "" : "Earlier τ";
    return withEntries(std::move(figure), kept->matrix, state);
}

Figure stepLeftMap(const State& state, const IterationResults& run)
{
    return stepMap({keys::stepLeft, Dimension::I, Dimension::L, "Tile norm"}, &StepMaps::left, state, run);
}

Figure stepRightMap(const State& state, const IterationResults& run)
{
    return stepMap({keys::stepRight, Dimension::L, Dimension::J, "Tile norm"}, &StepMaps::right, state, run);
}

Figure stepWorkloadMap(const State& state, const IterationResults& run)
{
    return stepMap({keys::stepWorkload, Dimension::I, Dimension::J, "Valid products", true}, &StepMaps::workload, state,
                   run);
}

Figure normsOfA(const State& state, const Results& results)
{
    return factorMap({keys::normsA, Dimension::I, Dimension::L, "Frobenius norm"}, results.a,
                     results.analysis->problem().a, state, results);
}

Figure givenNormsOfA(const State& state, const Results& results)
{
    if (!results.given) {
        return unmeasured(state, results);
    }
    Figure figure = mapFigure({keys::givenNorms, Dimension::I, Dimension::L, "Frobenius norm"}, results.given->normsOfA,
                              state, results);
    // The selected tile and the sites are in the new order.
    Map& map = std::get<Map>(figure.content);
    map.strip.reset();
    map.placement.reset();
    map.lit.clear();
    return figure;
}

Figure normsOfB(const State& state, const Results& results)
{
    return factorMap({keys::normsB, Dimension::L, Dimension::J, "Frobenius norm"}, results.b,
                     results.analysis->problem().b, state, results);
}

Figure workloadMap(const State& state, const Results& results)
{
    return mapFigure({keys::workload, Dimension::I, Dimension::J, "Valid products", true}, results.outcome.workload,
                     state, results);
}

Figure arithmeticMap(const State& state, const Results& results)
{
    if (results.outcome.bands.empty()) {
        return awaited(state);
    }
    const char* quantity = "Widest arithmetic";
    Figure figure = mapFigure({keys::arithmeticMap, Dimension::I, Dimension::J, quantity},
                              results.outcome.widestArithmetics, state, results);
    const Interval threeEqualParts{16.0 / std::numbers::sqrt2, 64.0 * std::numbers::sqrt2};
    std::get<Map>(figure.content).colours = {quantity, threeEqualParts, true, Axis::Format::FloatBits};
    return figure;
}

Figure deviceMap(const State& state, const Results& results)
{
    const CutOutcome& outcome = results.outcome;
    if (outcome.splits.empty()) {
        return awaited(state);
    }
    const DeviceSplit& split = outcome.splits.at(static_cast<std::size_t>(state.session.studies.split));
    Figure figure = mapFigure({keys::deviceMap, Dimension::I, Dimension::J, "Valid products", true}, outcome.workload,
                              state, results);
    Map& map = std::get<Map>(figure.content);
    map.owners = split.owners;
    map.devices = std::ssize(split.loads);
    figure.title = QString("Predicted split over %1 GPUs: %2, imbalance %3")
                       .arg(split.loads.size())
                       .arg(toQString(nameOf(split.kind)), imbalanceText(split));
    if (outcome.devices() != state.session.studies.devices) {
        figure.outdated = "Earlier settings";
    }
    return figure;
}

Figure rankMap(const State& state)
{
    const std::optional<IterationResults>& run = state.iteration;
    Figure figure = awaited(state);
    if (run) {
        figure = mapFigure({keys::rankMap, Dimension::I, Dimension::L, "Tile norm"}, run->normsOfFirst, state,
                           {&run->matrices(), run->normsOfFirst, run->normsOfSecond});
    } else if (state.results) {
        figure = mapFigure({keys::rankMap, Dimension::I, Dimension::J, "Valid products", true},
                           state.results->outcome.workload, state, *state.results);
    }
    if (Map* map = std::get_if<Map>(&figure.content)) {
        addRanks(*map, state.session);
    }
    return figure;
}

Figure boundMap(const State& state, const Results& results)
{
    const CutOutcome& outcome = results.outcome;
    if (!outcome.hasCurrentBounds() && !results.boundsFailure.isEmpty()) {
        return {{}, Absence{sentence("not mapped: " + results.boundsFailure)}, {}};
    }
    if (!outcome.bounds) {
        return awaited(state);
    }
    Figure figure = mapFigure({keys::boundMap, Dimension::I, Dimension::J, "Absolute error bound"},
                              outcome.bounds->perTile, state, results);
    if (!outcome.hasCurrentBounds()) {
        figure.outdated = "Earlier τ";
    }
    return figure;
}

Figure errorMap(const State& state, const Results& results)
{
    if (results.isRecorded()) {
        return unmeasured(state, results);
    }
    if (results.curves.measuring.measure != Measure::Exact) {
        return {{}, Absence{"The error of each tile needs the exact measurement."}, {}};
    }
    if (!results.error || (!results.currentError() && !results.measurementFailure.isEmpty())) {
        return unmeasured(state, results);
    }
    Figure figure = mapFigure({keys::errorMap, Dimension::I, Dimension::J, "Absolute error"}, results.error->perTile,
                              state, results);
    if (!results.currentError()) {
        figure.outdated = "Earlier τ";
    }
    return figure;
}

} // namespace spamm::ui
