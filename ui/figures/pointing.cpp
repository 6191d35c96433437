#include "ui/figures/pointing.h"

#include "ui/figures/catalogue.h"
#include "ui/text/number_text.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace spamm::ui {
namespace {

std::optional<Index> indexAt(const MapSide& side, double position)
{
    if (position >= side.axis.range.low && position < side.axis.range.high) {
        return static_cast<Index>(std::floor(position + 0.5));
    }
    return std::nullopt;
}

/// The visible tiles within a pixel of one, or that one alone where it has about a pixel to itself.
spamm::Interval around(const MapSide& side, Index tile, double pixels)
{
    const Interval range = side.axis.range;
    const double perPixel = range.size() / pixels;
    const Index reach = perPixel < 2.0 ? 0 : static_cast<Index>(std::ceil(perPixel));
    const Index first = std::max(tile - reach, static_cast<Index>(std::floor(range.low + 0.5)));
    const Index last = std::min(tile + reach, static_cast<Index>(std::ceil(range.high - 0.5)));
    return {first, last + 1 - first};
}

/// Of equal ones, the nearest to `centre`, which is also the answer where all are zero.
template <typename T>
Tile largestOf(const SparseGrid<T>& cells, spamm::Interval rows, spamm::Interval cols, Tile centre)
{
    Tile best = centre;
    std::pair<T, Index> bestRank{};
    for (Index row = rows.first; row < std::min(rows.end(), cells.rows()); ++row) {
        const SparseLine<T> line = cells.row(row).within(cols.first, cols.count);
        for (Index at = 0; at < line.size(); ++at) {
            const Index distance = std::abs(row - centre.row) + std::abs(line.cols[at] - centre.col);
            if (const std::pair rank(line.values[at], -distance); rank > bestRank) {
                bestRank = rank;
                best = {row, line.cols[at]};
            }
        }
    }
    return best;
}

QString elementRange(const QString& noun, const MapSide& side, Index tile, Index edge)
{
    const Index first = tile * edge;
    const Index last = std::min(first + edge, side.elements) - 1;
    return first == last ? QString("%1 %2").arg(noun).arg(first) : QString("%1s %2–%3").arg(noun).arg(first).arg(last);
}

QString sitesText(const Placement& placement, Index tile, Index edge)
{
    constexpr qsizetype mostNamed = 4;
    const std::vector<Index> sites = placement.sitesAt({tile * edge, edge});
    QStringList names;
    for (const Index site : std::span(sites).first(std::min<std::size_t>(sites.size(), mostNamed))) {
        names << toQString(placement.structure().nameOf(site));
    }
    return names.join(", ") +
           (std::ssize(sites) > mostNamed ? QString(" and %1 more").arg(sites.size() - mostNamed) : "");
}

QString reading(const Axis& axis, double value)
{
    switch (axis.format) {
    case Axis::Format::Percent: return axis.label + ": " + percentText(std::clamp(value, 0.0, 1.0));
    case Axis::Format::Whole: return axis.label + ": " + countText(std::llround(value));
    case Axis::Format::Factor: return axis.label + ": " + numberText(value) + "×";
    case Axis::Format::FloatBits: return axis.label + ": " + (value > 0.0 ? "fp" + QString::number(value) : "none");
    case Axis::Format::Number: break;
    }
    return axis.label + ": " + numberText(value, 4);
}

/// Where a value is drawn, as a share of the axis. Zero on a log axis, and what lies beyond the ends, is at an end.
double placeOn(const Axis& axis, double value)
{
    return std::clamp(axis.shareOf(value), 0.0, 1.0);
}

/// A bar stands for its middle, and an empty one for nothing.
std::vector<Point> dataOf(const Series& series)
{
    if (series.style.line != Line::Bars) {
        return series.points;
    }
    std::vector<Point> middles;
    for (std::size_t bar = 0; bar + 1 < series.points.size(); ++bar) {
        if (const Point left = series.points[bar]; left.y > 0.0) {
            middles.push_back({std::midpoint(left.x, series.points[bar + 1].x), left.y});
        }
    }
    return middles;
}

/// A bar is as near as its column; of several in one column, the one that ends nearest.
QString describeNearestData(const Chart& chart, Point pointer)
{
    const Series* nearest = nullptr;
    Point found;
    double least = std::numeric_limits<double>::infinity();
    for (const Series& series : chart.series) {
        const double weightOfY = series.style.line == Line::Bars ? 1e-3 : 1.0;
        for (const Point point : series.name.isEmpty() || series.isHidden ? std::vector<Point>() : dataOf(series)) {
            const double distance =
                std::hypot(placeOn(chart.x, point.x) - chart.x.shareOf(pointer.x),
                           weightOfY * (placeOn(chart.axisOf(series), point.y) - chart.y.shareOf(pointer.y)));
            if (distance < least) {
                least = distance;
                nearest = &series;
                found = point;
            }
        }
    }
    if (!nearest) {
        return {};
    }
    const QString run = nearest->run.isEmpty() ? QString() : " (" + nearest->run + ')';
    return QString("Nearest point of “%1”%2. %3. %4")
        .arg(nearest->name, run, reading(chart.x, found.x), reading(chart.axisOf(*nearest), found.y));
}

} // namespace

std::optional<Tile> tileAt(const Map& map, Point point, QSizeF pixels)
{
    const std::optional<Index> row = indexAt(map.rows, point.y);
    const std::optional<Index> col = indexAt(map.cols, point.x);
    if (!row || !col) {
        return std::nullopt;
    }
    if (map.alongDiagonal) {
        const spamm::Interval rows = around(map.rows, *row, pixels.height());
        Tile best = map.tileAt(*row, *col);
        for (Index near = rows.first; near < rows.end(); ++near) {
            const Tile tile = map.tileAt(near, *col);
            best = map.values.at(tile.row, tile.col) > map.values.at(best.row, best.col) ? tile : best;
        }
        return best;
    }
    const spamm::Interval rows = around(map.rows, *row, pixels.height());
    const spamm::Interval cols = around(map.cols, *col, pixels.width());
    const Tile centre{*row, *col};
    return std::visit([&](const auto& cells) { return largestOf(*cells, rows, cols, centre); }, map.values.cells());
}

QString describe(const Map& map, Tile tile)
{
    QString more;
    if (!map.owners.empty()) {
        const Index owner = map.owners[tile.row];
        more = QString(". %1: %2").arg(map.ownerLabel).arg(owner) + map.ownerNotes.value(owner);
    }
    if (map.placement) {
        more += ". Rows of " + sitesText(*map.placement, tile.row, map.tileEdge);
    }
    if (map.hasPlacedColumns()) {
        more += "; columns of " + sitesText(*map.placement, tile.col, map.tileEdge);
    }
    return QString("Tile (%1, %2) of %3: %4, %5. %6")
        .arg(tile.row)
        .arg(tile.col)
        .arg(map.name, elementRange("row", map.rows, tile.row, map.tileEdge),
             elementRange("column", map.cols, tile.col, map.tileEdge),
             reading(map.colours, map.values.at(tile.row, tile.col)) + more);
}

QString describeEntry(const Map& map, Point point)
{
    const auto edge = static_cast<double>(map.tileEdge);
    const auto row = static_cast<Index>((point.y + 0.5) * edge);
    const auto col = static_cast<Index>((point.x + 0.5) * edge);
    const auto& [matrix, block, values] = *map.entries;
    if (!map.entries->covers({row, col, 1, 1})) {
        return {};
    }
    QString text = QString("Entry (%1, %2) of %3: %4")
                       .arg(row)
                       .arg(col)
                       .arg(map.name, numberText(values(row - block.row, col - block.col), 6));
    if (map.hasPlacedColumns()) {
        const Permutation& order = map.placement->order;
        const auto nameAt = [&](Index place) {
            return toQString(map.placement->structure().nameOf(map.placement->structure().siteOf(order[place])));
        };
        text += QString(". As given (%1, %2), between %3 and %4")
                    .arg(order[row])
                    .arg(order[col])
                    .arg(nameAt(row), nameAt(col));
    }
    return text;
}

QString describe(const Cloud& cloud, Index site)
{
    const Structure& structure = cloud.placement->structure();
    const spamm::Interval rows = structure.rowsOf(site);
    const auto [x, y, z] = structure.positions[site];
    QString text =
        QString("%1 at (%2, %3, %4)")
            .arg(capitalised(toQString(structure.nameOf(site))), numberText(x, 4), numberText(y, 4), numberText(z, 4));
    if (rows.count > 0) {
        text += rows.count == 1 ? QString(": row %1 as given").arg(rows.first)
                                : QString(": rows %1–%2 as given").arg(rows.first).arg(rows.end() - 1);
    }
    return cloud.values ? text + ". " + reading(cloud.colours, cloud.values->values[site]) : text;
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
    return describeNearestData(chart, point);
}

void showRange(ViewSettings& view, const Map& map, const MapSide& side, Interval range)
{
    if (map.alongDiagonal && side.dimension == map.cols.dimension) {
        return;
    }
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
    constexpr double fewestTiles = 1.0;
    for (const auto& [side, centre] : {std::pair(&map.rows, point.y), std::pair(&map.cols, point.x)}) {
        const Interval range = side->axis.range;
        const double scale = std::max(factor, std::min(1.0, fewestTiles / range.size()));
        showRange(view, map, *side, {std::lerp(centre, range.low, scale), std::lerp(centre, range.high, scale)});
    }
}

void selectAndReveal(ViewSettings& view, const Map& map, Tile tile)
{
    tile = {std::clamp<Index>(tile.row, 0, map.values.rows() - 1),
            std::clamp<Index>(tile.col, 0, map.values.cols() - 1)};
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
