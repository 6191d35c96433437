#include "ui/figures/chart_setting.h"

#include <cmath>

namespace spamm::ui {
namespace {

bool suits(const Axis& axis, Interval range)
{
    return std::isfinite(range.size()) && range.size() > 1e-9 * std::abs(range.high) && (!axis.log || range.low > 0.0);
}

Interval between(const Axis& axis, Interval shares)
{
    return {axis.valueAt(shares.low), axis.valueAt(shares.high)};
}

Interval chosenRange(const ChartSetting& setting, const Axis& axis)
{
    const auto chosen = setting.ranges.find(axis.label);
    return chosen != setting.ranges.end() && suits(axis, chosen->second) ? chosen->second : axis.range;
}

bool isShown(const ChartSetting& setting, const QString& name, bool otherwise)
{
    const auto chosen = setting.shown.find(name);
    return chosen == setting.shown.end() ? otherwise : chosen->second;
}

} // namespace

void applySetting(const ChartSetting& setting, Chart& chart)
{
    chart.x.range = chosenRange(setting, chart.x);
    const Interval up = chosenRange(setting, chart.y);
    if (chart.right) {
        const Interval alike = between(*chart.right, {chart.y.shareOf(up.low), chart.y.shareOf(up.high)});
        chart.right->range = up != chart.y.range && suits(*chart.right, alike) ? alike : chart.right->range;
    }
    chart.y.range = up;
    for (Series& series : chart.series) {
        series.isHidden = !isShown(setting, series.name, !series.isHidden) || !isShown(setting, series.run, true);
    }
    for (Guide& guide : chart.guides) {
        guide.isHidden = !isShown(setting, guide.name, true);
    }
}

void showShares(ChartSetting& setting, const Chart& chart, Interval across, Interval up)
{
    for (const auto& [axis, shares] : {std::pair(&chart.x, across), {&chart.y, up}}) {
        if (const Interval range = between(*axis, shares); suits(*axis, range)) {
            setting.ranges[axis->label] = range;
        }
    }
}

Figure forPrint(Figure figure)
{
    Chart* chart = std::get_if<Chart>(&figure.content);
    if (!chart) {
        return figure;
    }
    std::erase_if(chart->series, [](const Series& series) { return series.isHidden; });
    // The step that the maps show means nothing to the reader of a chart.
    std::erase_if(chart->guides, [chart](const Guide& guide) {
        return guide.isHidden || (chart->choosesStep && guide.orientation == Qt::Vertical);
    });
    // Where each run has one curve, the axis says what it is.
    const auto isOfRun = [](const Series& series) { return !series.run.isEmpty(); };
    const auto first = std::ranges::find_if(chart->series, isOfRun);
    const auto isOther = [&](const Series& series) { return isOfRun(series) && series.name != first->name; };
    if (!chart->namesMatter && std::ranges::none_of(chart->series, isOther)) {
        for (Series& series : chart->series) {
            series.name = isOfRun(series) ? QString() : series.name;
        }
    }
    return figure;
}

} // namespace spamm::ui
