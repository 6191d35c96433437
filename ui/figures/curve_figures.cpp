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
    return curves.roundingFloor ? 1e-3 * *curves.roundingFloor : 1e-18 * curves.ratios.front().summary.errorBound;
}

Series floorSeries(const Run& run, double floor)
{
    const Style style{run.label.isEmpty() ? Ink::Neutral : run.ink, Line::Dotted};
    const QString name = run.curves->areErrorsEstimates() ? "estimated rounding floor" : "rounding floor";
    return floor > 0.0 ? Series{name, style, level(*run.curves, floor), false, run.label}
                       : Series{name + " is 0", style, {}, false, run.label};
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
        chart.series.insert(
            chart.series.end(),
            {{"valid ratio", {run.ink}, along(curves.ratios, &CutSummary::validRatio), false, run.label},
             {"threshold τ",
              {run.secondInk(), Line::Dashed},
              along(curves.ratios, &CutSummary::threshold),
              true,
              run.label},
             {"non-zero ceiling",
              {run.label.isEmpty() ? Ink::Neutral : run.ink, Line::Dotted},
              level(curves, curves.nonzeroRatio),
              false,
              run.label}});
        if (std::vector<Point> tied = ties(curves); !tied.empty()) {
            chart.series.push_back({"ties", {run.ink, Line::None, Mark::Ring}, std::move(tied), false, run.label});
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
    double lowest = std::numeric_limits<double>::infinity();
    for (const Run& run : runsOf(state, results)) {
        const Curves& curves = *run.curves;
        if (curves.sweep) {
            chart.series.push_back({"skipping error", {run.ink}, skippingErrors(*curves.sweep), false, run.label});
        }
        chart.series.push_back({"skipping bound",
                                {run.secondInk(), Line::Dashed},
                                along(curves.ratios, &CutSummary::errorBound),
                                false,
                                run.label});
        if (curves.roundingFloor) {
            chart.series.push_back(floorSeries(run, *curves.roundingFloor));
        }
        lowest = std::min(lowest, lowestErrorOfInterest(curves));
    }
    if (results.error) {
        // Listed even while it is being measured again, so that the legend holds still during a drag.
        Series measured{results.curves.areErrorsEstimates() ? "estimated error" : "measured error",
                        {Ink::Accent, Line::None, Mark::Diamond},
                        {},
                        false,
                        {}};
        if (const PointError* error = results.currentError()) {
            measured.points.push_back({markedTarget(results), error->frobenius});
        }
        chart.series.push_back(std::move(measured));
    }
    AxisFitter errors("Error (Frobenius norm)", true);
    includeSeries(errors, chart);
    errors.cutOffBelow(lowest);
    chart.y = errors.axis();

    const double norm = results.curves.sweep ? results.curves.sweep->normExact : 0.0;
    const auto hasSameNorm = [norm](const Curves& pin) {
        return pin.sweep && std::abs(pin.sweep->normExact - norm) <= 1e-6 * norm;
    };
    if (norm > 0.0 && chart.y.log && std::ranges::all_of(state.session.pins, hasSameNorm)) {
        AxisFitter relative("Relative error", true);
        relative.include(chart.y.range.low / norm);
        relative.include(chart.y.range.high / norm);
        chart.right = relative.axis(0.0);
    }
    return {{}, std::move(chart), {}};
}

} // namespace spamm::ui
