// The timed products: their time and their speed-up, against the target and against their error.

#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/answer.h"
#include "ui/text/number_text.h"
#include "ui/text/summary.h"

#include <algorithm>

namespace spamm::ui {
namespace {

struct TimedRun {
    Run run;
    const Benchmark* benchmark = nullptr;
    DenseTiming dense;

    /// A run without a dense time shows its gain from skipping alone.
    double speedupAt(const BenchPoint& point) const
    {
        return dense.seconds ? *dense.seconds / point.seconds : point.skippingSpeedup;
    }
};

std::vector<TimedRun> timedRunsOf(const State& state, const Results& results)
{
    std::vector<TimedRun> timed;
    for (const Run& run : runsOf(state, results)) {
        if (const std::optional<Benchmark>& benchmark = run.curves->benchmark) {
            timed.push_back({run, &*benchmark, state.denseBaselineOf(*run.curves)});
        }
    }
    return timed;
}

/// Those that have a place on an axis of errors, with that error. The last, which skips nothing, is left out if it
/// gains no accuracy, or so much that it would stretch the axis over decades that hold nothing.
std::vector<std::pair<double, BenchPoint>> byError(const Benchmark& benchmark)
{
    std::vector<std::pair<double, BenchPoint>> points;
    for (const BenchPoint& point : benchmark.points) {
        if (const double error = point.errorRelative.value_or(0.0); error > 0.0) {
            points.emplace_back(error, point);
        }
    }
    if (points.size() > 2) {
        const double gain = std::next(points.rbegin())->first / points.back().first;
        points.resize(points.size() - (gain < 1.3 || gain > 1e3 ? 1 : 0));
    }
    return points;
}

Series speedupSeries(const TimedRun& timed, std::vector<Point> points)
{
    return timed.run.major(timed.dense.seconds ? "over " + toQString(timed.dense.name)
                                               : "over no skipping: dense does not fit",
                           std::move(points), Mark::Dot);
}

void addSpeedupAxis(Chart& chart, const std::vector<TimedRun>& runs)
{
    const auto overDense =
        std::ranges::count_if(runs, [](const TimedRun& one) { return one.benchmark->denseSeconds.has_value(); });
    const char* baseline = overDense == std::ssize(runs) ? " over dense" : "";
    AxisFitter speedups(QString("Speed-up") + (overDense == 0 ? " from skipping" : baseline), true,
                        Axis::Format::Factor);
    speedups.include(1.0);
    includeSeries(speedups, chart);
    chart.y = speedups.axis(0.1);
    chart.guides.push_back({"break-even", {Ink::Neutral, Line::Dotted}, Qt::Horizontal, 1.0});
    chart.namesMatter = true;
}

Figure untimed(const State& state, const Results& results)
{
    QString offer = "Times SpAMM against the dense product on\n" + results.curves.device;
    if (const std::optional<Gain> gain = gainOf(state); gain && gain->isOverDense) {
        offer = QString("This cut takes %1.\nThe dense product takes %2%3.")
                    .arg(secondsText(gain->seconds), gain->caveat.isEmpty() ? "" : "about ",
                         secondsText(gain->baselineSeconds));
    }
    return notTimed(state, results, "bench", offer);
}

/// Gives the chart its axis of errors, and lets a click choose the nearest point that was timed.
Figure overErrors(Chart chart, const std::vector<TimedRun>& runs, const Results& results)
{
    const bool hasEstimates =
        std::ranges::any_of(runs, [](const TimedRun& one) { return one.run.curves->areErrorsEstimates(); });
    AxisFitter errors(hasEstimates ? "Relative error (estimate)" : "Relative error", true);
    bool isEmpty = true;
    for (const TimedRun& timed : runs) {
        for (const auto& [error, point] : byError(*timed.benchmark)) {
            errors.include(error);
            isEmpty = false;
            if (timed.run.curves == &results.curves) {
                chart.stops.push_back({error, point.targetRatio});
                chart.steers = Cut::Kind::Ratio;
            }
        }
    }
    if (isEmpty) {
        const bool isMeasured = results.curves.measuring.measure != Measure::None;
        return {
            {}, Absence{isMeasured ? "Every product that was timed is exact." : "The errors are not measured."}, {}};
    }
    chart.x = errors.axis(0.05);
    if (const PointError* error = results.currentError(); error && error->relative && !chart.comparesRuns()) {
        chart.guides.insert(chart.guides.begin(), cursorAt(*error->relative));
    }
    return {{}, std::move(chart), {}};
}

/// What rounding leaves of our own product with nothing skipped, which stands for the dense one's. 0 where unknown.
double denseErrorOf(const Curves& curves)
{
    return curves.roundingFloor ? curves.relative(*curves.roundingFloor).value_or(0.0) : 0.0;
}

/// A level for each dense call, from its own error on: it serves every looser aim too. Those of one precision have the
/// ink of their runs, whose names could be as long as the chart is wide.
void addDenseCalls(Chart& chart, const std::vector<TimedRun>& runs)
{
    std::vector<const TimedRun*> calls;
    for (const TimedRun& timed : runs) {
        const auto isSame = [&](const TimedRun* call) {
            return call->run.curves->sharesDenseCallWith(*timed.run.curves);
        };
        if (timed.dense.seconds && std::ranges::none_of(calls, isSame)) {
            calls.push_back(&timed);
        }
    }
    for (const TimedRun* call : calls) {
        const Curves& curves = *call->run.curves;
        const bool isAmbiguous = std::ranges::count(calls, ofEntries(curves.precision), [](const TimedRun* other) {
                                     return ofEntries(other->run.curves->precision);
                                 }) > 1;
        Series level{toQString(call->dense.name),
                     {isAmbiguous ? call->run.style.ink : Ink::Neutral, Line::Dotted, Mark::Cross},
                     {{denseErrorOf(curves), call->dense.seconds.value_or(0.0)}},
                     false,
                     {}};
        level.tag = "dense, " + toQString(nameOf(ofEntries(curves.precision)));
        chart.series.push_back(std::move(level));
    }
}

} // namespace

Figure timeChart(const State& state, const Results& results)
{
    const std::vector<TimedRun> runs = timedRunsOf(state, results);
    if (runs.empty()) {
        return untimed(state, results);
    }
    Chart chart;
    for (const TimedRun& timed : runs) {
        Series& series = chart.series.emplace_back(timed.run.major("SpAMM", {}, Mark::Dot));
        for (const auto& [error, point] : byError(*timed.benchmark)) {
            series.points.push_back({error, point.seconds});
            series.spread.push_back({point.fastestSeconds, point.slowestSeconds});
            if (!point.isSteady()) {
                series.doubtful.push_back(series.points.back());
                chart.remarks.push_back(
                    {series.points.back(), "The repeats of this timing disagreed. Measure again on an idle machine."});
            }
        }
    }
    Figure figure = overErrors(std::move(chart), runs, results);
    if (Chart* whole = std::get_if<Chart>(&figure.content)) {
        addDenseCalls(*whole, runs);
        AxisFitter times("Time, s", true);
        includeSeries(times, *whole);
        whole->y = times.axis(0.12);
    }
    return figure;
}

Figure speedupChart(const State& state, const Results& results)
{
    const std::vector<TimedRun> runs = timedRunsOf(state, results);
    if (runs.empty()) {
        return untimed(state, results);
    }
    Chart chart = chartOverTargets(state, results);
    for (const TimedRun& timed : runs) {
        std::vector<Point> points;
        points.reserve(timed.benchmark->points.size());
        for (const BenchPoint& point : timed.benchmark->points) {
            points.push_back({point.targetRatio, timed.speedupAt(point)});
        }
        chart.series.push_back(speedupSeries(timed, std::move(points)));
    }
    addSpeedupAxis(chart, runs);
    return {{}, std::move(chart), {}};
}

Figure speedupByErrorChart(const State& state, const Results& results)
{
    const std::vector<TimedRun> runs = timedRunsOf(state, results);
    if (runs.empty()) {
        return untimed(state, results);
    }
    Chart chart;
    for (const TimedRun& timed : runs) {
        std::vector<Point> points;
        for (const auto& [error, point] : byError(*timed.benchmark)) {
            points.push_back({error, timed.speedupAt(point)});
        }
        chart.series.push_back(speedupSeries(timed, std::move(points)));
    }
    addSpeedupAxis(chart, runs);
    return overErrors(std::move(chart), runs, results);
}

} // namespace spamm::ui
