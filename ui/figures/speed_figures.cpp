#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/summary.h"

#include <algorithm>

namespace spamm::ui {
namespace {

using Abscissa = std::optional<double> (*)(const BenchPoint&);

std::optional<double> targetOf(const BenchPoint& point)
{
    return point.targetRatio;
}

/// None for an exact product, which has no place on a log axis.
std::optional<double> errorOf(const BenchPoint& point)
{
    return point.errorRelative > 0.0 ? point.errorRelative : std::nullopt;
}

/// Adds a curve for each run that has been timed, the speed-up axis and break-even. A run without a dense time shows
/// its gain from skipping alone.
void addSpeedups(Chart& chart, const std::vector<Run>& runs, Abscissa abscissa)
{
    std::size_t overDense = 0;
    for (const Run& run : runs) {
        const std::optional<Benchmark>& benchmark = run.curves->benchmark;
        if (!benchmark) {
            continue;
        }
        const bool hasDense = benchmark->denseSeconds.has_value();
        overDense += hasDense ? 1 : 0;
        const QString name =
            hasDense ? QString::fromStdString(benchmark->device) : "over no skipping: dense does not fit";
        Series series{name, {run.ink, hasDense ? Line::Solid : Line::Dashed, Mark::Dot}, {}, false, run.label};
        for (const BenchPoint& point : benchmark->points) {
            if (const std::optional<double> x = abscissa(point)) {
                series.points.push_back({*x, point.speedup.value_or(point.skippingSpeedup)});
            }
        }
        chart.series.push_back(std::move(series));
    }
    const char* baseline = overDense == chart.series.size() ? " over dense" : "";
    AxisFitter speedups(QString("Speed-up") + (overDense == 0 ? " from skipping" : baseline), true,
                        Axis::Format::Factor);
    speedups.include(1.0);
    includeSeries(speedups, chart);
    chart.y = speedups.axis(0.1);
    chart.guides.push_back({"break-even", {Ink::Neutral, Line::Dotted}, Qt::Horizontal, 1.0});
}

Figure speedFigure(Chart chart, const State& state, const Results& results)
{
    if (chart.series.empty()) {
        if (state.benchmarkWanted || !results.measurementFailure.isEmpty()) {
            return unmeasured(state, results);
        }
        return {{}, Absence{"Times SpAMM against the dense product on\n" + results.curves.device}, {}};
    }
    const std::optional<Benchmark>& benchmark = results.curves.benchmark;
    if (benchmark && benchmark->denseSeconds && chart.series.size() == 1) {
        chart.y.label = "Speed-up over " + denseName(*benchmark);
    }
    return {{}, std::move(chart), {}};
}

} // namespace

Figure speedupChart(const State& state, const Results& results)
{
    Chart chart = chartOverTargets(state, results);
    addSpeedups(chart, runsOf(state, results), targetOf);
    return speedFigure(std::move(chart), state, results);
}

Figure speedupByErrorChart(const State& state, const Results& results)
{
    Chart chart;
    const std::vector<Run> runs = runsOf(state, results);
    addSpeedups(chart, runs, errorOf);
    if (!chart.series.empty() && std::ranges::all_of(chart.series, [](const Series& s) { return s.points.empty(); })) {
        const bool isMeasured = results.curves.measuring.measure != Measure::None;
        return {
            {}, Absence{isMeasured ? "Every product that was timed is exact." : "The errors are not measured."}, {}};
    }
    const bool hasEstimates = std::ranges::any_of(
        runs, [](const Run& run) { return run.curves->benchmark && run.curves->areErrorsEstimates(); });
    AxisFitter errors(hasEstimates ? "Relative error (estimate)" : "Relative error", true);
    for (const Series& series : chart.series) {
        for (const Point& point : series.points) {
            errors.include(point.x);
        }
    }
    chart.x = errors.axis(0.04);
    if (const PointError* error = results.currentError(); error && error->relative) {
        chart.guides.insert(chart.guides.begin(), cursorAt(*error->relative));
    }
    if (results.curves.benchmark) {
        for (const BenchPoint& point : results.curves.benchmark->points) {
            if (const std::optional<double> error = errorOf(point)) {
                chart.stops.push_back({*error, point.targetRatio});
                chart.steers = Cut::Kind::Ratio;
            }
        }
    }
    return speedFigure(std::move(chart), state, results);
}

} // namespace spamm::ui
