#include "ui/plot/polylines.h"

#include "ui/plot/marks.h"

namespace spamm::ui {

std::vector<Polyline> piecesOf(const Series& series, const Axis& x, const Axis& y)
{
    std::vector<Polyline> pieces(1);
    for (const Point& point : series.points) {
        if (!isPlottable(point, x, y)) {
            pieces.emplace_back();
            continue;
        }
        Polyline& piece = pieces.back();
        if (series.style.line == Line::Bars) {
            piece.push_back({x.shareOf(point.x), piece.empty() ? 0.0 : piece.back().y});
        }
        piece.push_back({x.shareOf(point.x), y.shareOf(point.y)});
    }
    return pieces;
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
