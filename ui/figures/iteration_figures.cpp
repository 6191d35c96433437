// The charts of an iteration. Its maps are drawn as a product's are.

#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/iteration_text.h"
#include "ui/text/number_text.h"

namespace spamm::ui {
namespace {

using StepQuantity = std::optional<double> (*)(const Step&);

/// The inverse root and the purification each have a line of their own, as has each attempt.
int phaseOf(const Step& step)
{
    constexpr std::array phases{0, 0, 0, 1, 1, 2, 2, 3, 3};
    return 4 * static_cast<int>(step.attempt) + phases.at(static_cast<std::size_t>(step.kind));
}

void addSeries(Chart& chart, const IterationResults& run, const QString& name, Ink ink, StepQuantity quantity)
{
    const Style style{ink, Line::Solid, ink == Ink::Primary ? Mark::Dot : Mark::Square};
    const std::size_t first = chart.series.size();
    int phase = -1;
    for (Index number = 1; number <= std::ssize(run.steps); ++number) {
        const Step& step = run.steps[number - 1];
        if (const std::optional<double> value = quantity(step)) {
            if (std::exchange(phase, phaseOf(step)) != phaseOf(step)) {
                chart.series.push_back({name, style, {}, false, {}});
            }
            const Point point{static_cast<double>(number), *value};
            chart.series.back().points.push_back(point);
            chart.remarks.push_back(
                {point, QString("%1. %2: %3").arg(stepTitle(step, number), capitalised(name), numberText(*value, 4))});
        }
    }
    if (chart.series.size() == first) {
        chart.series.push_back({name, style, {}, false, {}});
    }
}

Figure overSteps(Chart chart, AxisFitter values, const State& state, const IterationResults& run)
{
    if (run.steps.empty()) {
        return awaitedSteps(state, run);
    }
    includeSeries(values, chart);
    for (const Guide& guide : chart.guides) {
        values.include(guide.value);
    }
    chart.x = {"Step", {0.4, static_cast<double>(run.steps.size()) + 0.6}, false, Axis::Format::Whole};
    chart.y = values.axis();
    chart.guides.push_back(cursorAt(static_cast<double>(run.shownStep(state.session.view))));
    chart.choosesStep = true;
    return {{}, std::move(chart), {}};
}

Figure overThresholds(const State& state, const IterationResults& run, AxisFitter across,
                      double ThresholdPoint::* abscissa)
{
    if (!run.sweep && !run.records.isEmpty()) {
        return notRecorded();
    }
    if (!run.sweep) {
        return run.settings.thresholds.empty() && run.failure.isEmpty()
                   ? Figure{{},
                            Absence{
                                "Runs the whole iteration with several thresholds, and times the dense eigensolver."},
                            {}}
                   : awaitedSteps(state, run);
    }
    Chart chart;
    Series& series =
        chart.series.emplace_back(Series{"one τ for all steps", {Ink::Primary, Line::Solid, Mark::Dot}, {}, false, {}});
    for (const ThresholdPoint& point : run.sweep->points) {
        series.points.push_back({point.*abscissa, point.errorEstimate});
        across.include(point.*abscissa);
        chart.remarks.push_back(
            {series.points.back(),
             QString("τ = %1 in %2: an error of about %3, after %4 steps and %5")
                 .arg(numberText(point.threshold), toQString(nameOf(point.precision)),
                      numberText(point.errorEstimate, 2), countText(point.steps), secondsText(point.seconds))});
    }
    if (abscissa == &ThresholdPoint::threshold && !run.sweep->failures.empty()) {
        Series& failed =
            chart.series.emplace_back(Series{"no result", {Ink::Accent, Line::None, Mark::Cross}, {}, false, {}});
        for (const FailedPoint& failure : run.sweep->failures) {
            // An error of 1 is that of having nothing.
            failed.points.push_back({failure.threshold, 1.0});
            across.include(failure.threshold);
            chart.remarks.push_back({failed.points.back(), sentence(toQString(failure.text()))});
        }
    }
    if (abscissa == &ThresholdPoint::seconds) {
        if (run.finished && run.settings.aim.kind == Aim::Kind::Error) {
            const IterationOutcome& own = run.finished->outcome();
            chart.series.push_back({"the promised run",
                                    {Ink::Accent, Line::None, Mark::Diamond},
                                    {{own.seconds, own.errorEstimate}},
                                    false,
                                    {}});
            across.include(own.seconds);
        }
        if (const std::optional<double> dense = run.sweep->denseSeconds) {
            chart.guides.push_back(
                {"dense: " + toQString(run.sweep->eigensolver), {Ink::Neutral, Line::Dashed}, Qt::Vertical, *dense});
            across.include(*dense);
        }
    }
    AxisFitter errors("Relative error (estimate)", true);
    includeSeries(errors, chart);
    chart.x = across.axis();
    chart.y = errors.axis();
    return {{}, std::move(chart), {}};
}

} // namespace

Figure awaitedSteps(const State& state, const IterationResults& run)
{
    if (!run.records.isEmpty() && (run.steps.empty() || !run.steps.front().factors.a)) {
        return notRecorded();
    }
    if (!run.settings.isComplete()) {
        return {{}, Absence{"Enter the number of occupied orbitals in the side bar."}, {}};
    }
    if (!run.failure.isEmpty()) {
        return {{}, Absence{"The iteration has no result."}, {}};
    }
    return run.finished && run.steps.empty() ? Figure{{}, Absence{"These matrices needed no product."}, {}}
                                             : awaited(state);
}

Figure stepWorkChart(const State& state, const IterationResults& run)
{
    Chart chart;
    addSeries(chart, run, "valid products", Ink::Primary,
              [](const Step& s) { return std::optional<double>(s.validProducts); });
    addSeries(chart, run, "stored tiles", Ink::Secondary,
              [](const Step& s) { return std::optional<double>(s.storedTiles); });
    return overSteps(std::move(chart), AxisFitter("Count", true), state, run);
}

Figure stepThresholdChart(const State& state, const IterationResults& run)
{
    Chart chart;
    addSeries(chart, run, "drop tolerance δ", Ink::Secondary, [](const Step& s) { return std::optional(s.drop); });
    addSeries(chart, run, "threshold τ", Ink::Primary, [](const Step& s) { return std::optional(s.threshold); });
    return overSteps(std::move(chart), AxisFitter("Norm", true), state, run);
}

Figure residualChart(const State& state, const IterationResults& run)
{
    Chart chart;
    addSeries(chart, run, "residual", Ink::Primary, [](const Step& s) { return s.residual; });
    return overSteps(std::move(chart), AxisFitter("Residual", true), state, run);
}

Figure stepErrorChart(const State& state, const IterationResults& run)
{
    Chart chart;
    addSeries(chart, run, "from each step", Ink::Primary, [](const Step& s) { return s.error; });
    if (run.finished) {
        chart.guides.push_back(
            {"of the result", {Ink::Secondary, Line::DashDot}, Qt::Horizontal, run.finished->outcome().errorEstimate});
    }
    if (run.settings.aim.kind == Aim::Kind::Error) {
        chart.guides.push_back({"promised", {Ink::Neutral, Line::Dashed}, Qt::Horizontal, run.settings.aim.value});
    }
    return overSteps(std::move(chart), AxisFitter("Relative error (estimate)", true), state, run);
}

Figure stepTimeChart(const State& state, const IterationResults& run)
{
    Chart chart;
    addSeries(chart, run, "time in ms", Ink::Primary, [](const Step& s) { return std::optional(1e3 * s.seconds); });
    AxisFitter times("Time, ms", false);
    times.include(0.0);
    return overSteps(std::move(chart), times, state, run);
}

Figure errorByThresholdChart(const State& state, const IterationResults& run)
{
    return overThresholds(state, run, AxisFitter("Threshold τ", true), &ThresholdPoint::threshold);
}

Figure errorByTimeChart(const State& state, const IterationResults& run)
{
    return overThresholds(state, run, AxisFitter("Time, s", true), &ThresholdPoint::seconds);
}

} // namespace spamm::ui
