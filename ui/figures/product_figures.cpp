// The figures of the norm products themselves.

#include "compute/core/norm.h"
#include "ui/figures/axes.h"
#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/number_text.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

constexpr const char* productLabel = "Norm product a·b";
constexpr Style thresholdStyle{Ink::Neutral, Line::Dashed};

/// The valid products in each bin. The bin that τ cuts starts at τ.
std::vector<Point> keptBars(const Histogram& histogram, const CutSummary& cut)
{
    std::vector<Point> bars{{histogram.edges.back(), 0.0}};
    Index remaining = cut.validProducts;
    for (Index bin = std::ssize(histogram.counts) - 1; bin >= 0 && remaining > 0; --bin) {
        const Index kept = std::min(histogram.counts[bin], remaining);
        const bool isCut = kept < histogram.counts[bin];
        bars.push_back({isCut ? cut.threshold : histogram.edges[bin], static_cast<double>(kept)});
        remaining -= kept;
    }
    std::ranges::reverse(bars);
    return bars;
}

Figure productsOfTile(const State& state, const ShownProduct& product)
{
    const std::optional<Selection> selection = selectionOf(state, product);
    if (!selection) {
        return {{}, Absence{"Click a tile of the workload to see which of its products are kept."}, {}};
    }
    const QString tile = QString("(%1, %2)").arg(selection->tile.row).arg(selection->tile.col);
    const auto& [indices, values] = selection->products;
    if (indices.empty()) {
        return {{}, Absence{"Every product of tile " + tile + " is zero."}, {}};
    }
    const double threshold = product.threshold;
    Series kept{"kept", {Ink::Accent, Line::None, Mark::Dot}, {}, false, {}};
    Series skipped{"skipped", {Ink::Neutral, Line::None, Mark::Ring}, {}, false, {}};
    AxisFitter products(productLabel, true);
    products.include(threshold);
    for (std::size_t at = 0; at < indices.size(); ++at) {
        (selection->kept[indices[at]] ? kept : skipped)
            .points.push_back({static_cast<double>(indices[at]), values[at]});
        products.include(values[at]);
    }

    Chart chart;
    const Interval shown{static_cast<double>(indices.front()), static_cast<double>(indices.back())};
    const double margin = std::max(0.5, 0.02 * (shown.size() + 1.0));
    chart.x = {"Index l, for tile " + tile, {shown.low - margin, shown.high + margin}, false, Axis::Format::Whole};
    chart.y = products.axis();
    chart.series = {std::move(kept), std::move(skipped)};
    chart.guides = {{"threshold τ", thresholdStyle, Qt::Horizontal, threshold}};
    chart.steers = Cut::Kind::Threshold;
    chart.steeredAlong = Qt::Vertical;
    return {"Products of tile " + tile + " of C", std::move(chart), {}};
}

} // namespace

std::optional<Selection> selectionOf(const State& state, const ShownProduct& shown)
{
    const Shape tiles = shown.problem->tiles();
    const Tile tile = state.session.view.selected.value_or(Tile{-1, -1});
    if (tile.row < 0 || tile.row >= tiles.m || tile.col < 0 || tile.col >= tiles.n) {
        return std::nullopt;
    }
    Selection selection{tile, {}, std::vector<bool>(tiles.k)};
    const SparseLine<double> row = std::get<std::shared_ptr<const SparseGrid<double>>>(shown.a.cells())->row(tile.row);
    for (Index at = 0; at < row.size(); ++at) {
        const Index l = row.cols[at];
        if (const double product = row.values[at] * shown.b.at(l, tile.col); product > 0.0) {
            selection.products.add(l, product);
            selection.kept[l] = product >= positiveThreshold(shown.threshold);
        }
    }
    return selection;
}

Figure histogramChart(const State& state, const Results& results)
{
    if (!results.histogram) {
        return awaited(state);
    }
    const Histogram& histogram = *results.histogram;
    if (histogram.counts.empty()) {
        return {{}, Absence{"Every tile product is zero."}, {}};
    }
    std::vector<Point> bars;
    for (std::size_t bin = 0; bin < histogram.edges.size(); ++bin) {
        const Index count = bin < histogram.counts.size() ? histogram.counts[bin] : 0;
        bars.push_back({histogram.edges[bin], static_cast<double>(count)});
    }
    AxisFitter products(productLabel, true);
    products.include(histogram.edges.front());
    products.include(histogram.edges.back());

    Chart chart;
    chart.x = products.axis(0.02);
    const auto tallest = static_cast<double>(std::ranges::max(histogram.counts));
    chart.y = {"Tile products", {0.0, 1.06 * tallest}, false, Axis::Format::Whole};
    chart.series = {{"all non-zero", {Ink::Faint, Line::Bars}, bars, false, {}},
                    {"kept", {Ink::Accent, Line::Bars}, keptBars(histogram, results.outcome.summary), false, {}}};
    if (const std::vector<ArithmeticBand>& bands = results.outcome.bands; !bands.empty()) {
        // Each band is drawn over the coarser ones, which reach up to the largest product.
        chart.series.pop_back();
        CutSummary fromHereUp = results.outcome.summary;
        for (const ArithmeticBand& band : bands) {
            fromHereUp.threshold = band.from;
            const Ink ink = inkOfArithmetic(band.bits());
            chart.series.push_back({"in " + toQString(nameOf(band.arithmetic)),
                                    {ink, Line::Bars},
                                    keptBars(histogram, fromHereUp),
                                    false,
                                    {}});
            fromHereUp.validProducts -= band.products;
        }
    }
    chart.guides = {{"threshold τ", thresholdStyle, Qt::Vertical, results.outcome.summary.threshold}};
    chart.steers = Cut::Kind::Threshold;
    return {{}, std::move(chart), {}};
}

Figure decayChart(const State& state, const Results& results)
{
    if (results.decay.empty()) {
        return results.histogram ? Figure{{}, Absence{"Every tile of A is zero."}, {}} : awaited(state);
    }
    const Mark mark = results.decay.size() < 3 ? Mark::Dot : Mark::None;
    Series largest{"largest", {Ink::Primary, Line::Solid, mark}, {}, false, {}};
    Series typical{"typical", {Ink::Secondary, Line::Dashed, mark}, {}, false, {}};
    for (const DecayPoint& point : results.decay) {
        largest.points.push_back({point.distance, point.largest});
        typical.points.push_back({point.distance, point.typical});
    }
    Chart chart;
    chart.series = {std::move(largest), std::move(typical)};
    AxisFitter norms("Tile norm of A", true);
    includeSeries(norms, chart);
    const double threshold = results.outcome.summary.threshold;
    const double leastUsed = threshold / results.b.norms.largest();
    norms.cutOffBelow(1e-17 * results.a.norms.largest());
    chart.y = norms.axis(); // Without the guides, so that it stands still while the slider moves.
    const double furthest = std::max(results.decay.back().distance, 1.0);
    chart.x = {"Tiles from the diagonal", {-0.02 * furthest, 1.02 * furthest}, false, Axis::Format::Whole};
    chart.guides = {{"√τ", {Ink::Accent, Line::Dotted}, Qt::Horizontal, std::sqrt(threshold)},
                    {"unused below", {Ink::Accent}, Qt::Horizontal, leastUsed}};
    return {{}, std::move(chart), {}};
}

Figure tileProductsChart(const State& state, const Results& results)
{
    return productsOfTile(state, ShownProduct::of(results));
}

Figure stepTileChart(const State& state, const IterationResults& run)
{
    if (!run.maps) {
        return awaitedSteps(state, run);
    }
    if (const std::optional<Tile>& tile = state.session.view.selected;
        tile && tile->col < tile->row && run.steps[run.maps->number - 1].upperTriangle) {
        return {{}, Absence{"This tile is not computed, but mirrored from above the diagonal."}, {}};
    }
    return productsOfTile(state, ShownProduct::of(run, *run.maps));
}

} // namespace spamm::ui
