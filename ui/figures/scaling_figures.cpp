// Time and memory against the size of the matrix.

#include "compute/lab/studies/scale/scaling.h"
#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/number_text.h"

namespace spamm::ui {
namespace {

using Quantity = std::optional<double> (*)(const ScalingPoint&);

constexpr double mebibyte = 1 << 20;

Series seriesOf(const Scaling& scaling, const QString& name, const Style& style, Quantity quantity)
{
    Series series{name, style, {}, false, {}};
    for (const ScalingPoint& point : scaling.points) {
        if (const std::optional<double> value = quantity(point)) {
            series.points.push_back({static_cast<double>(point.n), *value});
        }
    }
    return series;
}

Figure scalingFigure(const State& state, const Results& results, const QString& label, Quantity ours, Quantity dense,
                     bool namesLibrary)
{
    const auto* found = state.found<Scaling>("scale");
    if (!found || found->points.empty()) {
        return notTimed(state, results, "scale", "Squares the matrix at several sizes, all at one relative error.");
    }
    const Scaling& scaling = *found;
    Chart chart;
    chart.series = {seriesOf(scaling, "SpAMM, relative error " + numberText(scaling.aim),
                             {Ink::Primary, Line::Solid, Mark::Dot}, ours),
                    seriesOf(scaling, namesLibrary ? "dense: " + toQString(scaling.denseLibrary) : "dense arrays",
                             {Ink::Pin1, Line::Dashed, Mark::Square}, dense)};
    AxisFitter values(label, true);
    includeSeries(values, chart);
    chart.y = values.axis();
    AxisFitter sizes("Rows n", true, Axis::Format::Whole);
    const Point first = chart.series.front().points.front();
    const Point last = chart.series.front().points.back();
    sizes.include(first.x);
    sizes.include(last.x);
    chart.x = sizes.axis(0.05);
    chart.series.push_back(
        {"∝ n", {Ink::Neutral, Line::Dotted}, {{first.x, last.y * first.x / last.x}, last}, false, {}});
    return {{}, std::move(chart), {}};
}

} // namespace

Figure scalingTimeChart(const State& state, const Results& results)
{
    return scalingFigure(
        state, results, "Time, s", [](const ScalingPoint& point) { return std::optional(point.seconds); },
        [](const ScalingPoint& point) { return point.denseSeconds; }, true);
}

Figure scalingMemoryChart(const State& state, const Results& results)
{
    return scalingFigure(
        state, results, "Memory, MiB",
        [](const ScalingPoint& point) { return std::optional(static_cast<double>(point.peakBytes) / mebibyte); },
        [](const ScalingPoint& point) { return std::optional(static_cast<double>(point.denseBytes) / mebibyte); },
        false);
}

} // namespace spamm::ui
