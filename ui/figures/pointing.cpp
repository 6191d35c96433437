#include "ui/figures/pointing.h"

#include "ui/figures/catalogue.h"
#include "ui/text/number_text.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

std::optional<Index> indexAt(const MapSide& side, double position)
{
    if (position >= side.axis.range.low && position < side.axis.range.high) {
        return static_cast<Index>(std::floor(position + 0.5));
    }
    return std::nullopt;
}

QString elementRange(const QString& noun, const MapSide& side, Index tile, Index edge)
{
    const Index first = tile * edge;
    const Index last = std::min(first + edge, side.elements) - 1;
    return first == last ? QString("%1 %2").arg(noun).arg(first) : QString("%1s %2–%3").arg(noun).arg(first).arg(last);
}

QString reading(const Axis& axis, double value)
{
    switch (axis.format) {
    case Axis::Format::Percent: return axis.label + ": " + percentText(std::clamp(value, 0.0, 1.0));
    case Axis::Format::Whole: return axis.label + ": " + countText(std::llround(value));
    case Axis::Format::Factor: return axis.label + ": " + numberText(value) + "×";
    case Axis::Format::Number: break;
    }
    return axis.label + ": " + numberText(value, 4);
}

} // namespace

std::optional<Tile> tileAt(const Map& map, Point point)
{
    const std::optional<Index> row = indexAt(map.rows, point.y);
    const std::optional<Index> col = indexAt(map.cols, point.x);
    return row && col ? std::optional(Tile{*row, *col}) : std::nullopt;
}

QString describe(const Map& map, Tile tile)
{
    const QString factor = map.rows.dimension == Dimension::I ? "A" : "B";
    const QString owner = map.owners.empty() ? QString() : QString(". Predicted GPU: %1").arg(map.owners[tile.row]);
    return QString("Tile (%1, %2) of %3: %4, %5. %6")
        .arg(tile.row)
        .arg(tile.col)
        .arg(map.isOfProduct() ? "C" : factor, elementRange("row", map.rows, tile.row, map.tileEdge),
             elementRange("column", map.cols, tile.col, map.tileEdge),
             reading(map.colours, (*map.values.cells)(tile.row, tile.col)) + owner);
}

QString describe(const Chart& chart, Point point)
{
    const auto distance = [&](const Remark& remark) {
        return std::hypot(chart.x.shareOf(remark.point.x) - chart.x.shareOf(point.x),
                          chart.y.shareOf(remark.point.y) - chart.y.shareOf(point.y));
    };
    constexpr double reach = 0.05;
    if (const auto nearest = std::ranges::min_element(chart.remarks, {}, distance);
        nearest != chart.remarks.end() && distance(*nearest) < reach) {
        return nearest->text;
    }
    QStringList readings{reading(chart.x, point.x), reading(chart.y, point.y)};
    if (chart.right) {
        readings << reading(*chart.right, chart.right->valueAt(chart.y.shareOf(point.y)));
    }
    return readings.join(". ");
}

void showRange(ViewSettings& view, const Map& map, const MapSide& side, Interval range)
{
    const auto edge = static_cast<double>(map.tileEdge);
    const auto tiles = static_cast<double>(ceilDiv(side.elements, map.tileEdge));
    if (range.size() >= tiles - 1e-6) {
        view.zoom.erase(side.dimension);
        return;
    }
    const double low = std::clamp(range.low + 0.5, 0.0, tiles - range.size());
    view.zoom[side.dimension] = {low * edge, (low + range.size()) * edge};
}

void zoomAbout(ViewSettings& view, const Map& map, Point point, double factor)
{
    constexpr double fewestTiles = 4.0;
    for (const auto& [side, centre] : {std::pair(&map.rows, point.y), std::pair(&map.cols, point.x)}) {
        const Interval range = side->axis.range;
        const double scale = std::max(factor, std::min(1.0, fewestTiles / range.size()));
        showRange(view, map, *side, {std::lerp(centre, range.low, scale), std::lerp(centre, range.high, scale)});
    }
}

void selectAndReveal(ViewSettings& view, const Map& map, Tile tile)
{
    tile = {std::clamp<Index>(tile.row, 0, map.values.cells->rows() - 1),
            std::clamp<Index>(tile.col, 0, map.values.cells->cols() - 1)};
    view.selected = tile;
    bringToFront(view, keys::tileProducts);
    for (const auto& [side, index] : {std::pair(&map.rows, tile.row), std::pair(&map.cols, tile.col)}) {
        const Interval range = side->axis.range;
        const auto centre = static_cast<double>(index);
        if (const double shift = centre - std::clamp(centre, range.low, range.high); shift != 0.0) {
            const double step = shift + std::copysign(0.5, shift);
            showRange(view, map, *side, {range.low + step, range.high + step});
        }
    }
}

} // namespace spamm::ui
