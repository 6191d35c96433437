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

void dropWhatIsHidden(Chart& chart)
{
    std::erase_if(chart.series, [](const Series& series) { return series.isHidden; });
    // The step that the maps show means nothing to the reader of a chart.
    std::erase_if(chart.guides, [&](const Guide& guide) {
        return guide.isHidden || (chart.choosesStep && guide.orientation == Qt::Vertical);
    });
    // Where each run has one curve, the axis says what it is.
    const auto isOfRun = [](const Series& series) { return !series.run.isEmpty(); };
    const auto first = std::ranges::find_if(chart.series, isOfRun);
    const auto isOther = [&](const Series& series) { return isOfRun(series) && series.name != first->name; };
    if (!chart.namesMatter && std::ranges::none_of(chart.series, isOther)) {
        for (Series& series : chart.series) {
            series.name = isOfRun(series) ? QString() : series.name;
        }
    }
}

void applyPageSettings(Chart& chart, const PageSettings& settings)
{
    if (!settings.cursors) {
        chart.marksZeros = false;
        std::erase_if(chart.guides, [](const Guide& guide) { return guide.name == cursorName; });
        std::erase_if(chart.series, [](const Series& series) {
            return series.name == cursorName || (series.name.isEmpty() && series.style.ink == Ink::Accent);
        });
    }
    for (Series& series : chart.series) {
        if (!settings.errorBars) {
            series.spread.clear();
        }
        if (!settings.cursors) {
            series.doubtful.clear();
        }
    }
}

std::vector<QString*> editableTexts(Figure& figure)
{
    std::vector<QString*> texts{&figure.title};
    if (Map* map = std::get_if<Map>(&figure.content)) {
        texts.insert(texts.end(), {&map->cols.axis.label, &map->rows.axis.label, &map->colours.label});
    } else if (Cloud* cloud = std::get_if<Cloud>(&figure.content)) {
        texts.push_back(&cloud->colours.label);
    } else if (Chart* chart = std::get_if<Chart>(&figure.content)) {
        texts.insert(texts.end(), {&chart->x.label, &chart->y.label});
        if (chart->right) {
            texts.push_back(&chart->right->label);
        }
        for (Series& series : chart->series) {
            texts.insert(texts.end(), {&series.run, &series.name});
            if (series.isLevel()) {
                texts.push_back(&series.tag);
            }
        }
        for (Guide& guide : chart->guides) {
            texts.push_back(&guide.name);
        }
    }
    return texts;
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

Figure forPrint(Figure figure, const PageSettings& settings, const QString& key)
{
    if (Chart* chart = std::get_if<Chart>(&figure.content)) {
        dropWhatIsHidden(*chart);
        applyPageSettings(*chart, settings);
    }
    Wording wording = settings.texts.contains(key) ? settings.texts.at(key) : Wording();
    if (const Chart* chart = figure.chart()) {
        // A run has one name in all figures.
        for (const auto& [otherKey, other] : settings.texts) {
            std::ranges::copy_if(other, std::inserter(wording, wording.end()), [&](const auto& text) {
                return std::ranges::count(chart->series, text.first, &Series::run) > 0;
            });
        }
    }
    for (QString* text : editableTexts(figure)) {
        if (const auto own = wording.find(*text); own != wording.end()) {
            *text = own->second;
        }
    }
    return figure;
}

QStringList textsOf(Figure figure)
{
    QStringList texts;
    for (const QString* text : editableTexts(figure)) {
        texts << *text;
    }
    texts.removeAll(QString());
    texts.removeDuplicates();
    return texts;
}

} // namespace spamm::ui
