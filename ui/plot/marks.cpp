#include "ui/plot/marks.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

void paintSeriesMarks(QPainter& painter, const Series& series, const Frame& frame, const Theme& theme)
{
    const QColor colour = theme.colourOf(series.style.ink);
    const double crowding = static_cast<double>(series.points.size()) / frame.rect.width();
    const double scale = std::clamp(0.15 / crowding, 0.5, 1.0);
    const QRectF visible = frame.rect.adjusted(-1, -1, 1, 1);
    QPointF previous;
    for (const Point& point : series.points) {
        const bool isZero = isZeroOnLogAxis(point, frame.x, frame.y);
        if (!isZero && (series.style.mark == Mark::None || !isPlottable(point, frame.x, frame.y))) {
            continue;
        }
        const QPointF pixel =
            isZero ? frame.pixelOf({point.x, frame.y.range.low}) - QPointF(0, 5) : frame.pixelOf(point);
        // Thousands of marks on one spot would only cost time.
        if (visible.contains(pixel) && (pixel - previous).manhattanLength() >= (isZero ? 8.0 : 2.0)) {
            paintMark(painter, pixel, isZero ? Mark::Zero : series.style.mark, colour, isZero ? 1.0 : scale);
            previous = pixel;
        }
    }
}

} // namespace

QPen penOf(const Style& style, const Theme& theme)
{
    const bool isGuide = style.ink == Ink::Neutral || style.ink == Ink::Accent;
    QPen pen(theme.colourOf(style.ink), isGuide || style.line == Line::Dotted ? 1.2 : 1.8, Qt::SolidLine, Qt::FlatCap,
             Qt::RoundJoin);
    if (style.line == Line::Dashed) {
        pen.setDashPattern({3.5, 1.8});
    } else if (style.line == Line::Dotted) {
        pen.setDashPattern({1.2, 2.0});
    }
    return pen;
}

void paintMark(QPainter& painter, QPointF centre, Mark mark, const QColor& colour, double scale)
{
    const auto polygon = [&](const QList<QPointF>& corners) {
        painter.drawPolygon(QTransform::fromScale(scale, scale).map(QPolygonF(corners)).translated(centre));
    };
    const bool hollow = mark == Mark::Ring || mark == Mark::Zero;
    painter.setPen(hollow ? QPen(colour, 1.1) : QPen(Qt::NoPen));
    painter.setBrush(hollow ? QBrush() : QBrush(colour));
    switch (mark) {
    case Mark::Dot: painter.drawEllipse(centre, 3.4 * scale, 3.4 * scale); break;
    case Mark::Ring: painter.drawEllipse(centre, 2.9 * scale, 2.9 * scale); break;
    case Mark::Diamond: polygon({{0, -5.5}, {5.5, 0}, {0, 5.5}, {-5.5, 0}}); break;
    case Mark::Zero: polygon({{-3.5, -3}, {3.5, -3}, {0, 3}}); break;
    case Mark::None: break;
    }
}

bool isPlottable(Point point, const Axis& x, const Axis& y)
{
    return std::isfinite(x.shareOf(point.x)) && std::isfinite(y.shareOf(point.y));
}

bool isZeroOnLogAxis(Point point, const Axis& x, const Axis& y)
{
    return y.log && point.y == 0.0 && std::isfinite(x.shareOf(point.x));
}

void paintMarks(QPainter& painter, const Chart& chart, QRectF rect, const Theme& theme)
{
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Series& series : chart.series) {
        paintSeriesMarks(painter, series, {rect, chart.x, chart.axisOf(series)}, theme);
    }
}

} // namespace spamm::ui
