#include "ui/figures/catalogue.h"

#include "ui/figures/builders.h"
#include "ui/text/number_text.h"

#include <algorithm>
#include <stdexcept>

namespace spamm::ui {

const std::vector<FigureKind>& catalogue()
{
    static const std::vector<FigureKind> kinds{
        {keys::normsA, Place::MapOfA, "Tile norms of A", "Tile norms of A",
         "The Frobenius norm a[i,l] of each tile of A. Scroll to zoom, drag to pan, double-click to reset.", normsOfA},
        {keys::normsB, Place::MapOfB, "Tile norms of B", "Tile norms of B",
         "The Frobenius norm b[l,j] of each tile of B. Scroll to zoom, drag to pan, double-click to reset.", normsOfB},
        {keys::workload, Place::MapOfC, "Workload of C", "Workload of C",
         "How many tile products are computed for each tile of C. Click a tile to see which.", workloadMap},
        {keys::boundMap, Place::MapOfC, "Bound", "Error bound for each tile of C",
         "The sum of the skipped a[i,l]·b[l,j] for each tile of C: skipping cannot cost that tile more.", boundMap},
        {keys::errorMap, Place::MapOfC, "Error", "Measured error in each tile of C",
         "The Frobenius norm of the computed tile minus the fp64 product: skipping and rounding together.", errorMap},
        {keys::validRatio, Place::Products, "Ratio and τ", "Valid ratio and threshold",
         "The share of tile products that each target really keeps, and the threshold τ that it takes. Equal products "
         "(ties) lift the share above its target; zero products put a ceiling on it. Click or drag to set the target.",
         validRatioChart},
        {keys::histogram, Place::Products, "Histogram", "Norm products",
         "All non-zero products a[i,l]·b[l,j], and where τ cuts them. Click or drag to set τ.", histogramChart},
        {keys::tileProducts, Place::Products, "Tile", "Products of one tile of C",
         "The products a[i,l]·b[l,j] of the selected tile of C. Click or drag to set τ.", tileProductsChart},
        {keys::error, Place::Error, "Error", "Error against target ratio",
         "The skipping error is the norm of all that is skipped; its bound needs the tile norms alone. The rounding "
         "floor remains with nothing skipped. The measured error holds both. Click or drag to set the target.",
         errorChart},
        {keys::speedup, Place::Speed, "Speed-up", "Speed-up against target ratio",
         "The time of the dense product over that of SpAMM, with its norms and scheduling included.", speedupChart},
        {keys::speedupByError, Place::Speed, "Against error", "Speed-up against error",
         "The same speed-up, against the relative error of the product that was timed.", speedupByErrorChart},
    };
    return kinds;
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
    if (!state.results) {
        return {kind.name, Absence{state.notice || state.paused ? "No matrices are loaded." : "Loading…"}, {}};
    }
    Figure figure = kind.build(state, *state.results);
    if (figure.title.isEmpty()) {
        figure.title = kind.name;
    }
    const bool followsCut = (kind.place != Place::MapOfA && kind.place != Place::MapOfB) || state.session.view.selected;
    if (state.outdated) {
        figure.outdated = "Earlier settings";
    } else if (state.cutLagging && followsCut) {
        figure.outdated = "Earlier τ";
    }
    return figure;
}

QString frontFigure(const ViewSettings& view, Place place)
{
    const auto chosen = std::ranges::find_if(catalogue(), [&](const FigureKind& kind) {
        return kind.place == place && view.frontFigures.contains(kind.key);
    });
    return (chosen != catalogue().end() ? chosen : std::ranges::find(catalogue(), place, &FigureKind::place))->key;
}

void bringToFront(ViewSettings& view, const QString& key)
{
    view.frontFigures.removeAll(frontFigure(view, kindOf(key).place));
    view.frontFigures << key;
}

Figure awaited(const State& state)
{
    return {{}, Absence{state.paused ? "Stopped. Press F5 to go on." : "Computing…"}, {}};
}

Figure unmeasured(const State& state, const Results& results)
{
    if (results.measurementFailure.isEmpty()) {
        return awaited(state);
    }
    return {{}, Absence{sentence("not measured: " + results.measurementFailure)}, {}};
}

} // namespace spamm::ui
