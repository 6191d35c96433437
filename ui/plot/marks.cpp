#include "ui/plot/marks.h"

#include "ui/plot/wrapping.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace spamm::ui {
namespace {

void paintSpread(QPainter& painter, const Series& series, const Frame& frame, const QColor& colour)
{
    constexpr QPointF cap(2.5, 0.0);
    painter.setPen(QPen(colour, 0.9));
    for (std::size_t index = 0; index < series.spread.size(); ++index) {
        const auto endAt = [&](double y) {
            const QPointF pixel = frame.pixelOf({series.points[index].x, y});
            return QPointF(pixel.x(), std::clamp(pixel.y(), frame.rect.top(), frame.rect.bottom()));
        };
        const QPointF low = endAt(series.spread[index].low);
        const QPointF high = endAt(series.spread[index].high);
        if (series.spread[index].low > 0.0 && frame.rect.contains(frame.pixelOf(series.points[index]))) {
            painter.drawLines(QList<QLineF>{{low, high}, {low - cap, low + cap}, {high - cap, high + cap}});
        }
    }
}

/// Levels with no room for a tag between them share one, which names them from the top down: "dense, fp64 / fp32".
void paintTags(QPainter& painter, const Chart& chart, const Frame& frame, const Theme& theme)
{
    std::multimap<double, QString> fromTheTop;
    for (const Series& series : chart.series) {
        if (series.isLevel() && !series.isHidden) {
            fromTheTop.emplace(frame.pixelOf({frame.x.range.high, series.points.front().y}).y(), series.tag);
        }
    }
    const QFontMetricsF metrics(painter.font());
    const double height = metrics.height();
    painter.setPen(theme.mutedText());
    for (auto level = fromTheTop.begin(); level != fromTheTop.end();) {
        auto [top, text] = std::pair<double, QString>(*level);
        const QString commonStart = text.section(", ", 0, 0) + ", ";
        double bottom = top;
        for (++level; level != fromTheTop.end() && level->first - bottom < height; ++level) {
            text += " / " + level->second.mid(level->second.startsWith(commonStart) ? commonStart.size() : 0);
            bottom = level->first;
        }
        const QStringList lines = wrapped(text, metrics, frame.rect.width() - 8.0);
        const double tall = height * static_cast<double>(lines.size());
        const QRectF place(frame.rect.left() + 4.0, top - tall >= frame.rect.top() ? top - tall : bottom,
                           frame.rect.width() - 8.0, tall);
        if (frame.rect.contains(place)) {
            painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter, lines.join('\n'));
        }
    }
}

void paintSeriesMarks(QPainter& painter, const Series& series, const Frame& frame, const Theme& theme, bool marksZeros)
{
    const QColor colour = theme.colourOf(series.style.ink);
    paintSpread(painter, series, frame, colour);
    painter.setPen(colour);
    for (const Point& point : series.doubtful) {
        if (const QPointF pixel = frame.pixelOf(point); frame.rect.contains(pixel)) {
            painter.drawText(pixel + QPointF(4, -4), "?");
        }
    }
    // On a smooth curve, marks only tell its run.
    const bool isSmooth =
        !series.run.isEmpty() && series.style.line != Line::None && series.spread.empty() && series.points.size() > 12;
    const double spacing = isSmooth ? 55.0 : 2.0;
    const double crowding = static_cast<double>(series.points.size()) / frame.rect.width();
    const double scale = isSmooth ? 1.0 : std::clamp(0.15 / crowding, 0.5, 1.0);
    const QRectF visible = frame.rect.adjusted(-1, -1, 1, 1);
    QPointF previous;
    for (const Point& point : series.points) {
        const bool isZero = marksZeros && isZeroOnLogAxis(point, frame.x, frame.y);
        if (!isZero && (series.style.mark == Mark::None || !isPlottable(point, frame.x, frame.y))) {
            continue;
        }
        const QPointF pixel =
            isZero ? frame.pixelOf({point.x, frame.y.range.low}) - QPointF(0, 5) : frame.pixelOf(point);
        // Thousands of marks on one spot would only cost time.
        if (visible.contains(pixel) && (pixel - previous).manhattanLength() >= (isZero ? 8.0 : spacing)) {
            paintMark(painter, pixel, isZero ? Style{.mark = Mark::Zero} : series.style, colour, isZero ? 1.0 : scale);
            previous = pixel;
        }
    }
}

} // namespace

QPen penOf(const Style& style, const Theme& theme)
{
    const bool isGuide = style.ink == Ink::Neutral || style.ink == Ink::Accent;
    QPen pen(theme.colourOf(style.ink), isGuide || style.isMinor || style.line == Line::Dotted ? 1.2 : 1.8,
             Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
    if (style.line == Line::Dashed) {
        pen.setDashPattern({3.5, 1.8});
    } else if (style.line == Line::Dotted) {
        pen.setDashPattern({1.2, 2.0});
    } else if (style.line == Line::DashDot) {
        pen.setDashPattern({4.0, 1.4, 1.0, 1.4});
    } else if (style.line == Line::LongDash) {
        pen.setDashPattern({7.0, 2.0});
    }
    return pen;
}

void paintMark(QPainter& painter, QPointF centre, const Style& style, const QColor& colour, double scale)
{
    const Mark mark = style.mark;
    const auto polygon = [&](const QList<QPointF>& corners) {
        painter.drawPolygon(QTransform::fromScale(scale, scale).map(QPolygonF(corners)).translated(centre));
    };
    const auto strokes = [&](QPointF arm) {
        painter.setPen(QPen(colour, style.isMinor ? 1.1 : 1.9));
        for (const QPointF half : {arm * scale, QPointF(-arm.y(), arm.x()) * scale}) {
            painter.drawLine(centre - half, centre + half);
        }
    };
    const bool hollow = style.isMinor || mark == Mark::Ring || mark == Mark::Zero;
    painter.setPen(hollow ? QPen(colour, 1.1) : QPen(Qt::NoPen));
    painter.setBrush(hollow ? QBrush() : QBrush(colour));
    switch (mark) {
    case Mark::Dot: painter.drawEllipse(centre, 3.4 * scale, 3.4 * scale); break;
    case Mark::Ring: painter.drawEllipse(centre, 2.9 * scale, 2.9 * scale); break;
    case Mark::Diamond: polygon({{0, -5}, {5, 0}, {0, 5}, {-5, 0}}); break;
    case Mark::Square: polygon({{-3.2, -3.2}, {3.2, -3.2}, {3.2, 3.2}, {-3.2, 3.2}}); break;
    case Mark::Triangle: polygon({{0, -4.8}, {4.5, 3.2}, {-4.5, 3.2}}); break;
    case Mark::Wedge: polygon({{4.8, 0}, {-3.2, 4.5}, {-3.2, -4.5}}); break;
    case Mark::Hourglass: polygon({{-4, -4}, {4, -4}, {-4, 4}, {4, 4}}); break;
    case Mark::Star:
        polygon({{0, -6}, {1.6, -1.6}, {6, 0}, {1.6, 1.6}, {0, 6}, {-1.6, 1.6}, {-6, 0}, {-1.6, -1.6}});
        break;
    case Mark::Plus: strokes({4.5, 0}); break;
    case Mark::Cross: strokes({3.4, 3.4}); break;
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
        if (!series.isHidden) {
            paintSeriesMarks(painter, series, {rect, chart.x, chart.axisOf(series)}, theme, chart.marksZeros);
        }
    }
    paintTags(painter, chart, {rect, chart.x, chart.y}, theme);
}

} // namespace spamm::ui
