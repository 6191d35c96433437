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
    // Sessions of version 1 know these axes by other labels.
    for (const auto& [earlier, label] :
         {std::pair("Error (Frobenius norm)", "Absolute error"), {"Skipping bound", "Absolute skipping bound"}}) {
        if (auto range = chart.ranges.extract(earlier)) {
            chart.ranges[label] = range.mapped();
        }
    }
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
    auto& [figureSize, magnification, points, titles, caption, sheet, sheetColumns, sheetSize, cursors, errorBars,
           texts] = page;
    transferSize(json["figure_size"], figureSize);
    transfer(json["magnification"], magnification);
    transfer(json["titles"], titles);
    transfer(json["caption"], caption);
    transferKeys(json["sheet"], sheet);
    transfer(json["sheet_columns"], sheetColumns);
    transferSize(json["sheet_size"], sheetSize);
    transfer(json["points"], points);
    transferIfThere(json["cursors"], cursors);
    transferIfThere(json["error_bars"], errorBars);
    if (json["texts"].holds()) {
        transferMembers(json["texts"], texts, [](const JsonPlace& ofFigure, Wording& wording) {
            transferMembers(ofFigure, wording, [](const JsonPlace& place, QString& text) { transfer(place, text); });
        });
    }
    if (points && (*points < 7.0 || *points > 36.0)) {
        json["points"].refuse("from 7 to 36");
    }
    if (magnification < 0.5 || magnification > 4.0) {
        json["magnification"].refuse("from 0.5 to 4");
    }
    if (sheetColumns > PageSettings::mostColumns) {
        json["sheet_columns"].refuse(fmt::format("at most {}", PageSettings::mostColumns));
    }
}

void transferSpace(const JsonPlace& json, SpaceView& space)
{
    transferChoice(json["colour"], space.quantity, {"workload", "error", "population", "row", "rank"});
    transfer(json["selected"], space.site);
    if (const JsonPlace place = json["camera"]; place.holds(space.camera.has_value())) {
        Camera& camera = space.camera ? *space.camera : space.camera.emplace();
        transfer(place["yaw"], camera.yaw);
        transfer(place["pitch"], camera.pitch);
        transfer(place["zoom"], camera.zoom);
        transfer(place["right"], camera.shift.rx());
        transfer(place["down"], camera.shift.ry());
        if (camera.zoom < Camera::leastZoom || camera.zoom > Camera::mostZoom) {
            place["zoom"].refuse(fmt::format("from {} to {}", Camera::leastZoom, Camera::mostZoom));
        }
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
    if (json["space"].holds()) {
        transferSpace(json["space"], view.space);
    }
    transferIfThere(json["dim_unused"], view.dimsUnused);
    if (json["colour_map"].holds()) {
        transferChoice(json["colour_map"], view.ramp, {"viridis", "magma", "cividis", "greys"});
    }
}

} // namespace spamm::ui
