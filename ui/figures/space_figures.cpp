// The structure, and the decay with true distance.

#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/figures/projection.h"
#include "ui/model/tasks.h"
#include "ui/text/number_text.h"

#include <cmath>

namespace spamm::ui {
namespace {

Figure withoutPlacement(const State& state)
{
    if (!state.details.placementFailure.isEmpty()) {
        return {{}, Absence{sentence(state.details.placementFailure)}, {}};
    }
    if (!state.isRecorded() && !structureSourceOf(state.session.problem, state.session.structure).empty()) {
        return awaited(state);
    }
    return {
        {}, Absence{"Drop an XYZ file or a table of points on the window, to see where the rows lie in space."}, {}};
}

/// Why the quantity has no colours in this job.
Figure withoutQuantity(const State& state)
{
    if (state.session.view.space.quantity == SiteQuantity::Rank) {
        return {{}, Absence{"Ranks are those of a run of spamm-mpi. Open its record."}, {}};
    }
    if (state.isRecorded()) {
        return notRecorded();
    }
    constexpr std::array reasons{"", "The error of each atom is measured for one product, and not for an iteration.",
                                 "Populations are those of a density matrix. Choose that as the Job.",
                                 "The columns have no places, since the matrix is not square."};
    return {{}, Absence{reasons.at(static_cast<std::size_t>(state.session.view.space.quantity))}, {}};
}

QString quantityOf(const State& state, const Structure& structure, SiteColours::Key key)
{
    switch (key.first) {
    case SiteQuantity::Workload: return "Valid products of its tile row";
    case SiteQuantity::Error: return "Absolute error (estimate)";
    case SiteQuantity::Population: return "Population (one spin)";
    case SiteQuantity::Rank: return "Rank";
    case SiteQuantity::Row: break;
    }
    return QString("%1 with %2").arg(state.iteration ? "Result" : "Norm of A", toQString(structure.nameOf(key.second)));
}

void colour(Cloud& cloud, const SiteColours& values, const QString& label)
{
    const bool isRow = values.key.first == SiteQuantity::Row;
    AxisFitter fitter(label, isRow,
                      values.key.first == SiteQuantity::Workload || values.key.first == SiteQuantity::Rank
                          ? Axis::Format::Whole
                          : Axis::Format::Number);
    fitter.include(isRow ? values.smallestPositive : values.range.low);
    fitter.include(values.range.high);
    if (isRow) {
        fitter.cutOffBelow(1e-8 * values.range.high);
    }
    cloud.colours = fitter.axis(0.0);
    cloud.stressesPeaks = isRow || values.key.first == SiteQuantity::Error;
    if (isRow) {
        cloud.named = {values.key.second};
    } else if (values.key.first == SiteQuantity::Error && values.range.high > 0.0) {
        cloud.named = values.peaks;
    }
}

void addSelection(Cloud& cloud, const State& state)
{
    const ViewSettings& view = state.session.view;
    const Problem& problem = state.prepared()->analysis()->problem();
    const Index edge = edgeOf(problem.tile);
    if (const std::optional<Index> site = view.space.site;
        site && *site < cloud.placement->structure().sites() && std::ranges::count(cloud.named, *site) == 0) {
        cloud.named.push_back(*site);
    }
    if (view.selected) {
        cloud.ofRows = cloud.placement->sitesAt({view.selected->row * edge, edge});
        if (problem.b->cols() == problem.a->rows()) {
            cloud.ofCols = cloud.placement->sitesAt({view.selected->col * edge, edge});
        }
    }
}

} // namespace

Figure spaceFigure(const State& state)
{
    const PlacementPtr& placement = state.details.placement;
    if (!placement) {
        return withoutPlacement(state);
    }
    const ViewSettings& view = state.session.view;
    const std::optional<SiteColours::Key> key = wantedColours(state);
    if (!key && view.space.quantity != SiteQuantity::Workload) {
        return withoutQuantity(state);
    }
    Cloud cloud;
    cloud.placement = placement;
    cloud.ramp = view.ramp;
    cloud.camera = view.space.camera.value_or(usualCamera(*placement));
    const std::shared_ptr<const SiteColours>& values = state.details.colours;
    QString outdated = state.details.failure.isEmpty() ? "Computing…" : "Not computed";
    if (values && key && values->key.first == key->first) {
        cloud.values = values;
        colour(cloud, *values, quantityOf(state, placement->structure(), values->key));
        // Quick colours are only a moment behind, and a veil would flicker.
        const bool isQuick = key->first != SiteQuantity::Error && !placement->hasManySites();
        outdated = values->key == *key || isQuick ? "" : "Earlier colours";
    }
    addSelection(cloud, state);
    const Structure& structure = placement->structure();
    return {QString("%1 %2").arg(countText(structure.sites()), structure.hasAtoms() ? "atoms" : "points"),
            std::move(cloud), outdated};
}

Figure distanceChart(const State& state)
{
    const PlacementPtr& placement = state.details.placement;
    if (!placement) {
        return withoutPlacement(state);
    }
    const std::vector<DecayPoint>& decay = placement->space->decay;
    if (decay.empty()) {
        return state.isRecorded() ? notRecorded()
                                  : Figure{{}, Absence{"This takes a square matrix that is not zero."}, {}};
    }
    const QString unit = placement->structure().hasAtoms() ? " Å" : "";
    Chart chart;
    chart.series = {{"largest", {Ink::Primary, Line::Solid, Mark::Dot}, {}, false, {}},
                    {"typical", {Ink::Secondary, Line::Dashed}, {}, false, {}}};
    for (const DecayPoint& point : decay) {
        chart.series[0].points.push_back({point.distance, point.largest});
        chart.series[1].points.push_back({point.distance, point.typical});
    }
    QString matrix = "A";
    if (state.iteration) {
        matrix = state.iteration->settings.job == IterationSettings::Job::Density ? "F" : "S";
    }
    AxisFitter magnitudes("Magnitude of an entry of " + matrix, true);
    includeSeries(magnitudes, chart);
    magnitudes.cutOffBelow(1e-17 * decay.front().largest);
    chart.y = magnitudes.axis();
    const double furthest = decay.back().distance > 0.0 ? decay.back().distance : 1.0;
    chart.x = {(placement->structure().isPeriodic() ? "Distance to the nearest image" : "Distance") +
                   (unit.isEmpty() ? unit : ',' + unit),
               {-0.02 * furthest, 1.02 * furthest}};
    if (const std::optional<DecayFit> fit = fitOf(decay)) {
        const double end = std::min(furthest, 40.0 * fit->length);
        chart.series.push_back({"fitted length " + numberText(fit->length, 2) + unit,
                                {Ink::Neutral, Line::Dotted},
                                {{0.0, fit->amplitude}, {end, fit->amplitude * std::exp(-end / fit->length)}},
                                false,
                                {}});
    }
    return {{}, std::move(chart), {}};
}

} // namespace spamm::ui
