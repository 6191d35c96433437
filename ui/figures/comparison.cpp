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
    std::vector<Run> runs{{curves.front(), curves.size() > 1 ? labels.front() : QString(), Ink::Primary}};
    for (std::size_t pin = 0; pin + 1 < curves.size(); ++pin) {
        runs.push_back({curves[pin + 1], labels[static_cast<qsizetype>(pin) + 1], inkOfPin(pin)});
    }
    return runs;
}

Ink inkOfPin(std::size_t index)
{
    return std::array<Ink, maxPins>{Ink::Pin1, Ink::Pin2, Ink::Pin3, Ink::Pin4}.at(index);
}

double markedTarget(const Results& results)
{
    return std::min(results.outcome.target(), results.targets.back());
}

Guide cursorAt(double x)
{
    return {"chosen", {Ink::Accent}, Qt::Vertical, x};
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
