#include "ui/plot/polylines.h"

#include "ui/plot/marks.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

/// Adds the part of a segment that lies between the bottom and the top of the frame.
void addSegment(std::vector<Polyline>& pieces, Point from, Point to)
{
    if (std::max(from.y, to.y) < 0.0 || std::min(from.y, to.y) > 1.0) {
        return;
    }
    const auto cut = [&](Point end) {
        const double y = std::clamp(end.y, 0.0, 1.0);
        return y == end.y ? end : Point{std::lerp(from.x, to.x, (y - from.y) / (to.y - from.y)), y};
    };
    if (pieces.empty() || pieces.back().back() != cut(from)) {
        pieces.push_back({cut(from)});
    }
    pieces.back().push_back(cut(to));
}

} // namespace

std::vector<Polyline> piecesOf(const Series& series, const Axis& x, const Axis& y)
{
    const auto sharesOf = [&](Point point) { return Point{x.shareOf(point.x), y.shareOf(point.y)}; };
    if (series.style.line == Line::Bars) {
        Polyline outline;
        for (const Point& point : series.points) {
            outline.push_back({x.shareOf(point.x), outline.empty() ? 0.0 : outline.back().y});
            outline.push_back(sharesOf(point));
        }
        return {outline};
    }
    std::vector<Polyline> pieces;
    if (series.isLevel()) {
        const Point start = sharesOf({std::max(series.points.front().x, x.range.low), series.points.front().y});
        addSegment(pieces, start, {std::max(start.x, 1.0), start.y});
    }
    for (std::size_t index = 1; index < series.points.size(); ++index) {
        const Point from = series.points[index - 1];
        const Point to = series.points[index];
        if (isPlottable(from, x, y) && isPlottable(to, x, y)) {
            addSegment(pieces, sharesOf(from), sharesOf(to));
        }
    }
    return pieces;
}

std::vector<Stroke> strokesOf(const Chart& chart)
{
    std::vector<Stroke> strokes;
    // The present run is listed first, and must lie on top of the pins.
    for (const bool isPresent : {false, true}) {
        for (const Series& series : chart.series) {
            if (!series.isHidden && series.style.line != Line::None &&
                (series.style.ink == Ink::Primary && series.style.line != Line::Bars) == isPresent) {
                for (Polyline& piece : piecesOf(series, chart.x, chart.axisOf(series))) {
                    strokes.push_back({std::move(piece), series.style});
                }
            }
        }
    }
    return strokes;
}

Polyline lineOf(const Guide& guide, const Chart& chart)
{
    const bool level = guide.orientation == Qt::Horizontal;
    const double share = (level ? chart.y : chart.x).shareOf(guide.value);
    if (share >= 0.0 && share <= 1.0) {
        return level ? Polyline{{0.0, share}, {1.0, share}} : Polyline{{share, 0.0}, {share, 1.0}};
    }
    return {};
}

} // namespace spamm::ui
