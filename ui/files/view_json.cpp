#include "ui/files/view_json.h"

#include "ui/files/pins_json.h"

#include <fmt/format.h>

namespace spamm::ui {
namespace {

void transferInterval(const JsonPlace& json, Interval& interval)
{
    transfer(json["low"], interval.low);
    transfer(json["high"], interval.high);
    if (json.isRead() && (interval.low < 0.0 || interval.low >= interval.high)) {
        json["low"].refuse("at least 0 and below \"high\"");
    }
}

void transferColours(const JsonPlace& json, ColourSetting& setting)
{
    transfer(json["log"], setting.log);
    if (json["locked"].holds(setting.locked.has_value())) {
        transferInterval(json["locked"], setting.locked ? *setting.locked : setting.locked.emplace());
    }
}

void transferKeys(const JsonPlace& json, QStringList& keys)
{
    transferEach(json, keys, [](const JsonPlace& place, QString& key) { transfer(place, key); });
}

template <typename T, typename Transfer>
void transferMembers(const JsonPlace& json, std::map<QString, T>& members, const Transfer& transferOne)
{
    for (const std::string& key : json.keys()) {
        members.try_emplace(QString::fromStdString(key));
    }
    for (auto& [key, member] : members) {
        transferOne(json[key.toStdString()], member);
    }
}

void transferChart(const JsonPlace& json, ChartSetting& chart)
{
    transferMembers(json["ranges"], chart.ranges, [](const JsonPlace& place, Interval& range) {
        transfer(place["low"], range.low);
        transfer(place["high"], range.high);
    });
    transferMembers(json["shown"], chart.shown, [](const JsonPlace& place, bool& isShown) { place.pass(isShown); });
}

void transferSize(const JsonPlace& json, std::optional<QSizeF>& size)
{
    if (json.holds(size.has_value())) {
        QSizeF& millimetres = size ? *size : size.emplace();
        for (const auto& [key, side] :
             {std::pair("width", &millimetres.rwidth()), {"height", &millimetres.rheight()}}) {
            transfer(json[key], *side);
            if (*side < 50.0 || *side > 1000.0) {
                json[key].refuse("from 50 to 1000");
            }
        }
    }
}

void transferPage(const JsonPlace& json, PageSettings& page)
{
    auto& [figureSize, magnification, titles, caption, sheet, sheetColumns, sheetSize] = page;
    transferSize(json["figure_size"], figureSize);
    transfer(json["magnification"], magnification);
    transfer(json["titles"], titles);
    transfer(json["caption"], caption);
    transferKeys(json["sheet"], sheet);
    transfer(json["sheet_columns"], sheetColumns);
    transferSize(json["sheet_size"], sheetSize);
    if (magnification < 0.5 || magnification > 4.0) {
        json["magnification"].refuse("from 0.5 to 4");
    }
    if (sheetColumns > PageSettings::mostColumns) {
        json["sheet_columns"].refuse(fmt::format("at most {}", PageSettings::mostColumns));
    }
}

} // namespace

void transfer(const JsonPlace& json, ViewSettings& view)
{
    transfer(json["log_targets"], view.logTargets);
    for (const auto& [dimension, name] : {std::pair(Dimension::I, "i"), {Dimension::L, "l"}, {Dimension::J, "j"}}) {
        if (const JsonPlace zoom = json["zoom"][name]; zoom.holds(view.zoom.contains(dimension))) {
            transferInterval(zoom, view.zoom[dimension]);
        }
    }
    transferMembers(json["colours"], view.colours, transferColours);
    if (const JsonPlace selected = json["selected_tile"]; selected.holds(view.selected.has_value())) {
        Tile& tile = view.selected ? *view.selected : view.selected.emplace();
        transfer(selected["row"], tile.row);
        transfer(selected["column"], tile.col);
    }
    transfer(json["step"], view.step);
    if (view.step == 0) {
        json["step"].refuse("from 1 up");
    }
    transferKeys(json["front_figures"], view.frontFigures);
    if (json["charts"].holds()) {
        transferMembers(json["charts"], view.charts, transferChart);
    }
    transfer(json["along_diagonal"], view.alongDiagonal);
    transferIfThere(json["enlarged"], view.enlarged);
    if (json["page"].holds()) {
        transferPage(json["page"], view.page);
    }
}

} // namespace spamm::ui
