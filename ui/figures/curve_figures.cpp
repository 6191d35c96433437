// Valid ratio, threshold and error against the target.

#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm::ui {
namespace {

std::vector<Point> along(const std::vector<RatioPoint>& curve, double CutSummary::* quantity)
{
    std::vector<Point> points;
    points.reserve(curve.size());
    for (const RatioPoint& point : curve) {
        points.push_back({point.targetRatio, point.summary.*quantity});
    }
    return points;
}

/// A level that holds for one run, drawn over that run's targets.
std::vector<Point> level(const Curves& curves, double value)
{
    return {{curves.ratios.front().targetRatio, value}, {curves.ratios.back().targetRatio, value}};
}

/// One point for each plateau: where the target is furthest below the ratio that it gets.
std::vector<Point> ties(const Curves& curves)
{
    std::vector<Point> points;
    for (const auto& [target, summary] : curves.ratios) {
        const bool isNewPlateau = points.empty() || points.back().y != summary.validRatio;
        if (isNewPlateau && isLiftedByTies(target, summary.validProducts, curves.totalProducts)) {
            points.push_back({target, summary.validRatio});
        }
    }
    return points;
}

std::vector<Point> skippingErrors(const Sweep& sweep)
{
    std::vector<Point> points;
    points.reserve(sweep.points.size());
    for (const SweepPoint& point : sweep.points) {
        points.push_back({point.cut.targetRatio, point.skippingError});
    }
    return points;
}

/// Skipping errors fall through hundreds of decades, but none matters far below what rounding costs.
double lowestErrorOfInterest(const Curves& curves)
{
    return std::max(1e-2 * curves.roundingFloor.value_or(0.0), 1e-17 * curves.ratios.front().summary.errorBound);
}

Series floorSeries(const Run& run, double floor)
{
    const QString name = run.curves->areErrorsEstimates() ? "estimated rounding floor" : "rounding floor";
    return floor > 0.0 ? run.minor(name, level(*run.curves, floor), Line::Dotted, Ink::Neutral)
                       : run.minor(name + " is 0", {}, Line::Dotted, Ink::Neutral);
}

/// Skipping and rounding are all but independent, so their squares add.
std::vector<Point> totalErrors(const Sweep& sweep, double floor)
{
    std::vector<Point> points = skippingErrors(sweep);
    for (Point& point : points) {
        point.y = std::hypot(point.y, floor);
    }
    return points;
}

std::vector<Series> errorsOf(const Run& run, bool withTotal)
{
    const Curves& curves = *run.curves;
    std::vector<Series> all;
    if (curves.sweep && withTotal) {
        all.push_back(run.major(curves.measuring.drop > 0.0 ? "skipping and rounding" : "total error",
                                totalErrors(*curves.sweep, curves.roundingFloor.value_or(0.0))));
        all.push_back(run.minor("skipping error", skippingErrors(*curves.sweep), Line::DashDot, Ink::Pin2));
        all.back().isHidden = true;
    } else if (curves.sweep) {
        all.push_back(run.major("skipping error", skippingErrors(*curves.sweep)));
    }
    all.push_back(
        run.minor("skipping bound", along(curves.ratios, &CutSummary::errorBound), Line::Dashed, Ink::Secondary));
    all.back().isHidden = all.back().isHidden && curves.sweep;
    if (curves.roundingFloor && (run.isAlone() || *curves.roundingFloor > 0.0)) {
        all.push_back(floorSeries(run, *curves.roundingFloor));
    }
    return all;
}

Axis scaledAxis(const Axis& axis, const QString& label, double factor)
{
    return {label, {axis.range.low * factor, axis.range.high * factor}, true};
}

} // namespace

Figure validRatioChart(const State& state, const Results& results)
{
    if (results.curves.ratios.empty()) {
        return awaited(state);
    }
    Chart chart = chartOverTargets(state, results);
    for (const Run& run : runsOf(state, results)) {
        const Curves& curves = *run.curves;
        chart.series.push_back(run.major("valid ratio", along(curves.ratios, &CutSummary::validRatio)));
        chart.series.push_back(
            run.minor("threshold τ", along(curves.ratios, &CutSummary::threshold), Line::Dashed, Ink::Secondary));
        chart.series.back().onRightAxis = true;
        chart.series.back().isHidden = false;
        chart.series.push_back(
            run.minor("non-zero ceiling", level(curves, curves.nonzeroRatio), Line::Dotted, Ink::Neutral));
        if (std::vector<Point> tied = ties(curves); !tied.empty()) {
            chart.series.push_back(run.minor("ties", std::move(tied), Line::None, Ink::Primary));
            chart.series.back().style.mark = Mark::Ring;
        }
    }
    AxisFitter ratios("Valid ratio", state.session.view.logTargets, Axis::Format::Percent);
    ratios.include(results.targets.front());
    includeSeries(ratios, chart);
    chart.y = ratios.axis();
    AxisFitter thresholds("Threshold τ", true);
    includeSeries(thresholds, chart, true);
    Axis tau = thresholds.axis();
    // Or τ would start on the line of the ceiling.
    tau.range.high = tau.valueAt(1.1);
    chart.right = tau;

    const CutSummary& cut = results.outcome.summary;
    const Style marker{Ink::Accent, Line::None, Mark::Dot};
    chart.series.push_back({{}, marker, {{markedTarget(results), cut.validRatio}}, false, {}});
    chart.series.push_back({{}, marker, {{markedTarget(results), cut.threshold}}, true, {}});
    return {{}, std::move(chart), {}};
}

Figure errorChart(const State& state, const Results& results)
{
    if (results.curves.ratios.empty()) {
        return awaited(state);
    }
    Chart chart = chartOverTargets(state, results);
    const std::vector<Run> runs = runsOf(state, results);
    // Errors of different products compare only as relative ones.
    const bool isRelative = runs.size() > 1 && std::ranges::all_of(runs, [](const Run& run) {
                                return run.curves->relative(1.0).has_value();
                            });
    const auto scaleOf = [=](const Curves& curves) { return isRelative ? curves.relative(1.0).value_or(1.0) : 1.0; };
    const bool withTotal =
        std::ranges::all_of(runs, [](const Run& run) { return !run.curves->sweep || run.curves->roundingFloor; });
    double lowest = std::numeric_limits<double>::infinity();
    for (const Run& run : runs) {
        for (Series& series : errorsOf(run, withTotal)) {
            for (Point& point : series.points) {
                point.y *= scaleOf(*run.curves);
            }
            chart.series.push_back(std::move(series));
        }
        lowest = std::min(lowest, lowestErrorOfInterest(*run.curves) * scaleOf(*run.curves));
    }
    if (results.error) {
        // Listed even while it is being measured again, so that the legend holds still during a drag.
        Series measured{results.curves.areErrorsEstimates() ? "estimated error" : "measured error",
                        {Ink::Accent, Line::None, Mark::Diamond},
                        {},
                        false,
                        {}};
        if (const PointError* error = results.currentError()) {
            measured.points.push_back({markedTarget(results), error->frobenius * scaleOf(results.curves)});
        }
        chart.series.push_back(std::move(measured));
    }
    const QString absolute = "Absolute error";
    const QString relative = "Relative error";
    AxisFitter errors(isRelative ? relative : absolute, true);
    includeSeries(errors, chart);
    errors.cutOffBelow(lowest);
    chart.y = errors.axis();

    if (const std::optional<double> scale = results.curves.relative(1.0); scale && chart.y.log && runs.size() == 1) {
        chart.right = scaledAxis(chart.y, relative, *scale);
    }
    return {{}, std::move(chart), {}};
}

} // namespace spamm::ui
