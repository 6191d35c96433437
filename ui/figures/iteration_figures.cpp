// The charts of an iteration. Its maps are drawn as a product's are.

#include "compute/solvers/temperature/occupation.h"
#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/iteration_text.h"
#include "ui/text/number_text.h"

namespace spamm::ui {
namespace {

using StepQuantity = std::optional<double> (*)(const Step&);

bool startsPhase(const std::vector<Step>& steps, Index number)
{
    const Step& step = steps[number - 1];
    return number == 1 || steps[number - 2].attempt != step.attempt || phaseOf(steps[number - 2]) != phaseOf(step);
}

std::vector<Phase> phasesOf(const std::vector<Step>& steps)
{
    std::vector<Phase> phases;
    for (Index number = 1; number <= std::ssize(steps); ++number) {
        if (startsPhase(steps, number)) {
            phases.push_back({phaseOf(steps[number - 1]), {static_cast<double>(number) - 0.5, 0.0}});
        }
        phases.back().range.high = static_cast<double>(number) + 0.5;
    }
    return phases;
}

/// Each phase has a line of its own.
void addSeries(Chart& chart, const IterationResults& run, const QString& name, Ink ink, StepQuantity quantity)
{
    const Style style{ink, Line::Solid, ink == Ink::Primary ? Mark::Dot : Mark::Square};
    const std::size_t first = chart.series.size();
    bool needsLine = true;
    for (Index number = 1; number <= std::ssize(run.steps); ++number) {
        const Step& step = run.steps[number - 1];
        needsLine = needsLine || startsPhase(run.steps, number);
        if (const std::optional<double> value = quantity(step)) {
            if (std::exchange(needsLine, false)) {
                chart.series.push_back({name, style, {}, false, {}});
            }
            const Point point{static_cast<double>(number), *value};
            chart.series.back().points.push_back(point);
            chart.remarks.push_back(
                {point, QString("%1 (%2). %3: %4")
                            .arg(stepTitle(step, number), phaseOf(step), capitalised(name), numberText(*value, 4))});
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
    chart.phases = phasesOf(run.steps);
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
        return !state.asked.contains("thresholds") && run.failure.isEmpty()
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
             QString("τ = %1 in %2: a relative error of about %3, after %4 steps and %5")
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
            const IterationOutcome& own = *run.finished->outcome;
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
    if (!run.steps.empty() && chart.series.front().points.empty()) {
        return {{}, Absence{"These steps have no residual: the Fermi function takes a set number of them."}, {}};
    }
    return overSteps(std::move(chart), AxisFitter("Residual", true), state, run);
}

Figure stepErrorChart(const State& state, const IterationResults& run)
{
    Chart chart;
    addSeries(chart, run, "from each step", Ink::Primary, [](const Step& s) { return s.error; });
    if (run.finished) {
        chart.guides.push_back(
            {"of the result", {Ink::Secondary, Line::DashDot}, Qt::Horizontal, run.finished->outcome->errorEstimate});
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

Figure occupationChart(const State& state, const IterationResults& run)
{
    if (!run.finished) {
        return run.records.isEmpty() ? awaitedSteps(state, run) : notRecorded();
    }
    const OrbitalFigures orbitals = run.finished->outcome->orbitals.value_or(OrbitalFigures());
    if (!orbitals.potential) {
        return {{},
                Absence{"There is no chemical potential to show: no gap is known, or the orbitals are all empty or all "
                        "occupied."},
                {}};
    }
    const double potential = *orbitals.potential;
    const double kT = run.settings.temperature;
    constexpr int flank = 8; // In kT. Beyond it the curve is flat to the eye.
    constexpr int pointsPerKT = 8;

    Chart chart;
    double reach = flank * kT;
    const auto addLevel = [&](const QString& name, Style style, std::optional<double> energy) {
        if (energy) {
            chart.guides.push_back({name + " = " + numberText(*energy), style, Qt::Vertical, *energy});
            reach = std::max(reach, 2 * std::abs(*energy - potential));
        }
    };
    addLevel("μ", {Ink::Accent, Line::Dashed}, potential);
    addLevel("HOMO", {Ink::Secondary, Line::DashDot}, orbitals.homo);
    addLevel("LUMO", {Ink::Neutral, Line::Dotted}, orbitals.lumo);
    reach = std::max(reach > 0.0 ? reach : 1.0, 1e-6 * std::abs(potential));

    std::vector<Point> points;
    if (kT > 0.0) {
        points.push_back({potential - reach, fermi(-reach / kT)});
        for (int at = 1 - flank * pointsPerKT; at < flank * pointsPerKT; ++at) {
            const double x = static_cast<double>(at) / pointsPerKT;
            points.push_back({potential + x * kT, fermi(x)});
        }
        points.push_back({potential + reach, fermi(reach / kT)});
    } else {
        points = {{potential - reach, 1.0}, {potential, 1.0}, {potential, 0.0}, {potential + reach, 0.0}};
    }
    chart.series.push_back({"f at kT = " + exactText(kT), {}, std::move(points), false, {}});
    chart.x = {"Orbital energy ε", {potential - reach, potential + reach}};
    chart.y = {"Occupation f", {-0.05, 1.05}};
    return {{}, std::move(chart), {}};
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
