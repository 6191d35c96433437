#include "ui/plot/phase_strip.h"

#include <algorithm>

namespace spamm::ui {

double heightOfPhases(const Chart& chart, const QFontMetricsF& metrics)
{
    return chart.phases.empty() ? 0.0 : 2 * metrics.height() + 2.0;
}

void paintPhases(QPainter& painter, const Chart& chart, const QRectF& frame, const Theme& theme)
{
    constexpr double gap = 6.0;
    const QFontMetricsF metrics(painter.font());
    const double line = metrics.height();
    const auto pixelOf = [&](double x) {
        return frame.left() + std::clamp(chart.x.shareOf(x), 0.0, 1.0) * frame.width();
    };
    QColor shade = theme.text();
    shade.setAlpha(12);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme.mutedText(), 0.8));
    double freeFrom = frame.left() - 2 * line;
    bool isShaded = true;
    for (const auto& [name, range] : chart.phases) {
        isShaded = !isShaded;
        const QRectF cell(QPointF(pixelOf(range.low), frame.top() - line - 2.0),
                          QPointF(pixelOf(range.high), frame.top() - 1.0));
        if (cell.width() < 2.0) {
            continue;
        }
        painter.fillRect(cell.adjusted(0.75, 0.0, -0.75, 0.0), theme.grid());
        if (isShaded) {
            painter.fillRect(QRectF(cell.left(), frame.top(), cell.width(), frame.height()), shade);
        }
        const double width = metrics.horizontalAdvance(name);
        if (width + gap / 2 <= cell.width()) {
            painter.drawText(cell, Qt::AlignCenter, name);
            continue;
        }
        const double centre = cell.center().x();
        const double rightmost = std::min(centre, frame.right() + line - width);
        const double left = std::max(std::min(centre - width / 2, rightmost), freeFrom);
        if (left <= rightmost) {
            painter.drawText(QRectF(left, cell.top() - line, width, line), Qt::AlignCenter | Qt::TextDontClip, name);
            painter.drawLine(QPointF(centre, cell.top()), cell.center());
            freeFrom = left + width + gap;
        }
    }
}

} // namespace spamm::ui
