#include "compute/lab/studies/space/row_values.h"
#include "ui/model/computations.h"
#include "ui/model/tasks.h"

namespace spamm::ui {
namespace {

bool isAnyLoaded(const State& state)
{
    return !state.isLoading();
}

std::optional<Task> boundsTask(const State& state)
{
    const std::optional<Results>& results = state.results;
    if (!results || results->outcome.hasCurrentBounds() || !state.isCutAtRest() || !results->boundsFailure.isEmpty()) {
        return std::nullopt;
    }
    const auto work = [subject = Subject::of(*results), cut = results->outcome.knownCut()](const Progress& progress,
                                                                                           const Hear&) {
        return intoResults([bounds = boundsOf(subject, cut, progress)](Results& r) { r.outcome.bounds = bounds; });
    };
    const auto fail = [](State& s, const Notice& notice) {
        intoResults([&](Results& r) { r.boundsFailure = notice.text; })(s);
    };
    return Task{work, fail,
                [cut = state.session.cut](const State& s) { return !s.isLoading() && s.session.cut == cut; }};
}

/// A record has its own, and no generator is run for it.
std::string wantedStructure(const State& state)
{
    return state.isRecorded() ? state.session.structure
                              : structureSourceOf(state.sessionOfResults().problem, state.session.structure);
}

PlacementPtr placementOf(const std::string& source, const Prepared& prepared, const Progress& progress)
{
    const std::shared_ptr<const Reordering>& reordering = prepared.reordering();
    return std::make_shared<const Placement>(spaceOf(source, *prepared.operands().a.source, progress),
                                             reordering ? reordering->permutation : Permutation());
}

/// Without entries there is no decay.
PlacementPtr placementForRecord(const std::string& source, const PlacementPtr& recorded, Index rows, bool isReordered,
                                const Progress& progress)
{
    if (isReordered && !recorded) {
        throw InputError("the record does not hold the order of its rows; make it with --structure");
    }
    return std::make_shared<const Placement>(
        std::make_shared<const Space>(Space{openStructure(source, rows, progress), {}}),
        recorded ? recorded->order : Permutation());
}

std::optional<Task> placementTask(const State& state)
{
    const std::string source = wantedStructure(state);
    if (source == state.details.structureSource || state.outdated) {
        return std::nullopt;
    }
    const auto place = [source](State& s, const PlacementPtr& placement, const QString& failure) {
        s.details.structureSource = source;
        s.details.placement = placement;
        s.details.placementFailure = failure;
        s.details.colours.reset();
    };
    const auto work = [=, prepared = state.prepared(), recorded = state.details.recordedPlacement,
                       isRecorded = state.isRecorded(),
                       isReordered = state.session.problem.reorder](const Progress& progress, const Hear&) -> Entry {
        PlacementPtr placement = recorded;
        if (!source.empty()) {
            const Index rows = prepared->analysis()->problem().a->rows();
            placement = isRecorded ? placementForRecord(source, recorded, rows, isReordered, progress)
                                   : placementOf(source, *prepared, progress);
        }
        return [place, placement](State& s) { place(s, placement, {}); };
    };
    const auto fail = [place](State& s, const Notice& notice) {
        place(s, nullptr, notice.text);
        s.notice = {notice.kind, notice.text};
    };
    return Task{work, fail, [source](const State& s) { return !s.isLoading() && wantedStructure(s) == source; }};
}

using RowValues = std::function<std::vector<double>(const Progress&)>;

/// Empty while what they follow from is missing.
RowValues rowValuesFor(const State& state, const PlacementPtr& placement, SiteColours::Key key)
{
    const Problem problem = state.prepared()->analysis()->problem();
    const KeptResult* result = state.currentResult();
    const SourcePtr computed = result ? result->matrix : nullptr;
    if (key.first == SiteQuantity::Workload) {
        TileMap workload = state.results ? state.results->outcome.workload : TileMap();
        bool isTriangle = false;
        if (state.iteration && state.iteration->maps) {
            workload = state.iteration->maps->workload;
            isTriangle = state.iteration->steps.at(state.iteration->maps->number - 1).upperTriangle;
        }
        return [workload, isTriangle, problem](const Progress&) {
            return rowWorkloads(*std::get<std::shared_ptr<const SparseGrid<std::int32_t>>>(workload.cells()),
                                isTriangle, problem.tile, problem.a->rows());
        };
    }
    if (key.first == SiteQuantity::Rank) {
        return [owners = state.session.ownersOf(problem.a->rows(), 1)](const Progress&) {
            return std::vector<double>(owners.begin(), owners.end());
        };
    }
    if (!computed && (key.first != SiteQuantity::Row || state.iteration)) {
        return {};
    }
    if (key.first == SiteQuantity::Error) {
        return [problem, computed, placement](const Progress& progress) {
            return rowErrors(problem, *computed, placement->structure(), placement->placeOf, progress);
        };
    }
    if (key.first == SiteQuantity::Population) {
        return [computed, overlap = state.session.problem.b ? problem.b : nullptr](const Progress& progress) {
            return rowPopulations(*computed, overlap.get(), progress);
        };
    }
    return [matrix = state.iteration ? computed : problem.a, rows = placement->placesOf(key.second)](const Progress&) {
        return columnNorms(*matrix, rows);
    };
}

std::optional<Task> coloursTask(const State& state)
{
    const PlacementPtr placement = state.details.placement;
    const std::optional<SiteColours::Key> key = wantedColours(state);
    if (!placement || !key || (state.details.colours && state.details.colours->key == *key) ||
        (state.cutMoving && placement->hasManySites())) {
        return std::nullopt;
    }
    const RowValues ofRows = rowValuesFor(state, placement, *key);
    if (!ofRows) {
        return std::nullopt;
    }
    const auto work = [placement, key = *key, ofRows](const Progress& progress, const Hear&) -> Entry {
        constexpr std::array overRows{OverRows::Mean, OverRows::Norm, OverRows::Sum, OverRows::Norm, OverRows::Mean};
        const auto colours = std::make_shared<const SiteColours>(
            key, siteValues(ofRows(progress), overRows.at(static_cast<std::size_t>(key.first)), placement->structure(),
                            placement->placeOf));
        return [colours](State& s) { s.details.colours = colours; };
    };
    // The workload is quick, and is left to finish so that it keeps arriving during a drag.
    const auto isWanted = [key](const State& s) {
        return !s.isLoading() && (key->first == SiteQuantity::Workload || wantedColours(s) == key);
    };
    return Task{work, failDetails, isWanted};
}

std::optional<Task> iterationResultTask(const State& state)
{
    const std::shared_ptr<const Finished> finished = state.iteration ? state.iteration->finished : nullptr;
    if (!finished || !finished->matrix || state.details.result || !isResultWanted(state)) {
        return std::nullopt;
    }
    const auto work = [finished, prepared = state.prepared()](const Progress& progress, const Hear&) -> Entry {
        return [kept = keptResultOf(finished->matrix, 0, *prepared->analysis(), progress)](State& s) {
            s.details.result = kept;
        };
    };
    return Task{work, failDetails, isAnyLoaded};
}

std::optional<Task> entriesTask(const State& state)
{
    const Problem& problem = state.prepared()->analysis()->problem();
    const bool hasFactors = state.results && !state.isRecorded();
    const KeptResult* result = state.currentResult();
    for (const auto& [sides, matrix] :
         {std::pair(std::pair(Dimension::I, Dimension::L), hasFactors ? problem.a : nullptr),
          {{Dimension::L, Dimension::J}, hasFactors ? problem.b : nullptr},
          {{Dimension::I, Dimension::J}, result ? result->matrix : nullptr}}) {
        const std::optional<Block> block =
            matrix ? blockInSight(state.session.view, sides.first, sides.second, *matrix, problem.tile) : std::nullopt;
        const auto known = state.details.entries.find(sides);
        if (!block || (known != state.details.entries.end() && known->second->matrix == matrix &&
                       known->second->covers(*block))) {
            continue;
        }
        const auto work = [sides = sides, matrix = matrix, block = *block](const Progress&, const Hear&) -> Entry {
            const auto entries =
                std::make_shared<Entries>(Entries{matrix, block, Grid<double>(block.rows, block.cols)});
            matrix->read(block, entries->values.cells().data(), block.cols);
            return [sides, entries](State& s) { s.details.entries[sides] = entries; };
        };
        return Task{work, failDetails, isAnyLoaded};
    }
    return std::nullopt;
}

} // namespace

bool isResultWanted(const State& state)
{
    const std::optional<SiteColours::Key> colours = wantedColours(state);
    const bool isInColours = colours && colours->first != SiteQuantity::Workload &&
                             colours->first != SiteQuantity::Rank &&
                             (colours->first != SiteQuantity::Row || state.iteration);
    return !state.session.problem.layer &&
           (state.wantsResult || isInColours || state.session.view.frontFigures.contains(resultFigure));
}

std::optional<SiteColours::Key> wantedColours(const State& state)
{
    const SpaceView& view = state.session.view.space;
    const PlacementPtr& placement = state.details.placement;
    const std::optional<IterationResults>& run = state.iteration;
    const Index ofCut = state.results ? state.results->outcome.summary.validProducts : 0;
    const auto keyIf = [&](bool exists, Index number) {
        return placement && exists ? std::optional(SiteColours::Key(view.quantity, number)) : std::nullopt;
    };
    switch (view.quantity) {
    case SiteQuantity::Workload: return keyIf(!run || run->maps, run && run->maps ? run->maps->number : ofCut);
    case SiteQuantity::Error: return keyIf(!run && !state.isRecorded(), ofCut);
    case SiteQuantity::Population:
        return keyIf(run && run->settings.job == IterationSettings::Job::Density && !state.isRecorded(), 0);
    case SiteQuantity::Rank: return keyIf(state.session.showsRanks(), std::ssize(state.session.ranks));
    case SiteQuantity::Row: break;
    }
    const Index site = placement && view.site < placement->structure().sites() ? view.site.value_or(0) : 0;
    return keyIf(placement && !placement->space->decay.empty() && !state.isRecorded(), site);
}

std::optional<Task> nextDetailTask(const State& state)
{
    for (const auto next : {placementTask, boundsTask}) {
        if (std::optional<Task> task = next(state)) {
            return task;
        }
    }
    for (const auto next : {entriesTask, iterationResultTask, coloursTask}) {
        if (std::optional<Task> task = state.details.failure.isEmpty() ? next(state) : std::nullopt) {
            return task;
        }
    }
    return std::nullopt;
}

} // namespace spamm::ui
