// The charts of a layer, of reordering and of the split over devices.

#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/number_text.h"
#include "ui/text/study_text.h"

#include <algorithm>

namespace spamm::ui {
namespace {

std::vector<Point> along(const std::vector<LayerPoint>& curve, std::optional<double> LayerPoint::* quantity)
{
    std::vector<Point> points;
    for (const LayerPoint& point : curve) {
        if (const std::optional<double> error = point.*quantity) {
            points.push_back({point.targetRatio, *error});
        }
    }
    return points;
}

Point boundAt(const CutSummary& cut)
{
    return {cut.validRatio, cut.errorBound};
}

std::vector<Point> boundsAlong(const std::vector<RatioPoint>& curve)
{
    std::vector<Point> points(curve.size());
    std::ranges::transform(curve, points.begin(), boundAt, &RatioPoint::summary);
    return points;
}

/// The bars of one split, which stand side by side with those of the others.
Series loadBars(const DeviceSplit& split)
{
    constexpr double width = 0.26;
    const auto position = static_cast<std::size_t>(split.kind);
    const Ink ink = std::array{Ink::Pin1, Ink::Secondary, Ink::Primary}.at(position);
    Series bars{toQString(nameOf(split.kind)) + ' ' + imbalanceText(split), {ink, Line::Bars}, {}, false, {}};
    for (std::size_t device = 0; device < split.loads.size(); ++device) {
        const double left = static_cast<double>(device) + (static_cast<double>(position) - 1.5) * width;
        bars.points.insert(bars.points.end(), {{left, static_cast<double>(split.loads[device])}, {left + width, 0.0}});
    }
    return bars;
}

} // namespace

Figure layerErrorChart(const State& state, const Results& results)
{
    const std::optional<LayerSetting>& layer = results.settings.layer;
    if (!layer || results.layerErrors.empty()) {
        return unmeasured(state, results);
    }
    Chart chart;
    chart.series.push_back({layer->mreluBias ? "before MReLU" : "output",
                            {Ink::Pin1, Line::Solid, Mark::Diamond},
                            along(results.layerErrors, &LayerPoint::beforeMrelu),
                            false,
                            {}});
    if (layer->mreluBias) {
        chart.series.push_back({"after MReLU",
                                {Ink::Primary, Line::Dashed, Mark::Dot},
                                along(results.layerErrors, &LayerPoint::afterMrelu),
                                false,
                                {}});
    }
    chart.x = {"Target ratio", {-0.02, 1.02}, false, Axis::Format::Percent};
    AxisFitter errors("Relative error", true);
    includeSeries(errors, chart);
    chart.y = errors.axis();
    chart.guides = {cursorAt(markedTarget(results))};
    chart.steers = Cut::Kind::Ratio;
    return {{}, std::move(chart), {}};
}

Figure reorderingChart(const State& state, const Results& results)
{
    const std::optional<CutSummary>& before = results.outcome.inGivenOrder;
    if (!results.given || !before || results.curves.ratios.empty()) {
        return results.isRecorded() ? unmeasured(state, results) : awaited(state);
    }
    Chart chart;
    chart.series = {{"given order", {Ink::Secondary, Line::Dashed}, boundsAlong(results.given->ratios), false, {}},
                    {results.given->isKept ? "no better order" : "reordered",
                     {Ink::Primary},
                     boundsAlong(results.curves.ratios),
                     false,
                     {}},
                    {cursorName,
                     {Ink::Accent, Line::None, Mark::Dot},
                     {boundAt(*before), boundAt(results.outcome.summary)},
                     false,
                     {}}};
    AxisFitter ratios("Valid ratio", state.session.view.logTargets, Axis::Format::Percent);
    for (const Series& series : chart.series) {
        for (const Point& point : series.points) {
            ratios.include(point.x);
        }
    }
    chart.x = ratios.axis(0.03);
    AxisFitter bounds("Absolute skipping bound", true);
    includeSeries(bounds, chart);
    // Bounds fall through hundreds of decades, far below what any precision resolves.
    bounds.cutOffBelow(1e-16 * results.curves.ratios.front().summary.errorBound);
    chart.y = bounds.axis();
    chart.steers = Cut::Kind::Ratio;
    return {{}, std::move(chart), {}};
}

Figure deviceLoadsChart(const State& state, const Results& results)
{
    const CutOutcome& outcome = results.outcome;
    if (outcome.splits.empty()) {
        return awaited(state);
    }
    const auto devices = static_cast<double>(outcome.splits.front().loads.size());
    Chart chart;
    Index largest = 1;
    for (const DeviceSplit& split : outcome.splits) {
        chart.series.push_back(loadBars(split));
        largest = std::max(largest, std::ranges::max(split.loads));
    }
    chart.x = {"GPU", {-0.6, devices - 0.4}, false, Axis::Format::Whole};
    chart.y = {"Predicted load (products)", {0.0, 1.06 * static_cast<double>(largest)}, false, Axis::Format::Whole};
    chart.guides = {{"mean",
                     {Ink::Neutral, Line::Dashed},
                     Qt::Horizontal,
                     static_cast<double>(outcome.summary.validProducts) / devices}};
    return {"Predicted load of each GPU, and imbalance", std::move(chart),
            outcome.devices() == state.session.studies.devices ? "" : "Earlier settings"};
}

} // namespace spamm::ui
