#include "ui/figures/comparison.h"

#include "ui/text/summary.h"

#include <algorithm>

namespace spamm::ui {

std::vector<Run> runsOf(const State& state, const Results& results)
{
    std::vector<const Curves*> curves{&results.curves};
    for (const Curves& pin : state.session.pins) {
        curves.push_back(&pin);
    }
    const QStringList labels = runLabels(curves);
    std::vector<Run> runs;
    for (std::size_t index = 0; index < curves.size(); ++index) {
        const QString& name = index == 0 ? state.session.runName : curves[index]->name;
        const QString label = name.isEmpty() ? labels[static_cast<qsizetype>(index)] : name;
        runs.push_back({curves[index], curves.size() > 1 ? label : QString(), styleOfRun(index)});
    }
    return runs;
}

Style styleOfRun(std::size_t index)
{
    constexpr std::array<Style, maxPins + 1> styles{{{Ink::Primary, Line::Solid, Mark::Dot},
                                                     {Ink::Pin1, Line::Dashed, Mark::Square},
                                                     {Ink::Pin2, Line::DashDot, Mark::Triangle},
                                                     {Ink::Pin3, Line::LongDash, Mark::Diamond},
                                                     {Ink::Pin4, Line::Solid, Mark::Wedge},
                                                     {Ink::Pin5, Line::Dashed, Mark::Plus},
                                                     {Ink::Pin6, Line::DashDot, Mark::Hourglass},
                                                     {Ink::Pin7, Line::LongDash, Mark::Star}}};
    return styles.at(index);
}

Series Run::major(const QString& name, std::vector<Point> points, Mark markAlone) const
{
    return {name, isAlone() ? Style{style.ink, style.line, markAlone} : style, std::move(points), false, label};
}

Series Run::minor(const QString& name, std::vector<Point> points, Line line, Ink inkAlone) const
{
    // One curve for each run is all that a comparison can bear, until the user asks for more.
    return {name,
            isAlone() ? Style{inkAlone, line} : Style{style.ink, line, style.mark, true},
            std::move(points),
            false,
            label,
            !isAlone()};
}

double markedTarget(const Results& results)
{
    return std::min(results.outcome.target(), results.targets.back());
}

Guide cursorAt(double x)
{
    return {cursorName, {Ink::Accent}, Qt::Vertical, x};
}

Chart chartOverTargets(const State& state, const Results& results)
{
    AxisFitter targets("Target ratio", state.session.view.logTargets, Axis::Format::Percent);
    targets.include(results.targets.front());
    targets.include(results.targets.back());
    targets.include(markedTarget(results));
    for (const Curves& pin : state.session.pins) {
        for (const RatioPoint& point : pin.ratios) {
            targets.include(point.targetRatio);
        }
    }
    Chart chart;
    chart.x = targets.axis(0.03);
    chart.guides = {cursorAt(markedTarget(results))};
    chart.steers = Cut::Kind::Ratio;
    return chart;
}

void includeSeries(AxisFitter& fitter, const Chart& chart, bool onRightAxis)
{
    for (const Series& series : chart.series) {
        if (series.onRightAxis == onRightAxis) {
            for (const Point& point : series.points) {
                fitter.include(point.y);
            }
        }
    }
}

} // namespace spamm::ui
