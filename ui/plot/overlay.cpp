#include "ui/plot/overlay.h"

#include "ui/plot/cloud_painter.h"
#include "ui/plot/map_painter.h"
#include "ui/plot/marks.h"
#include "ui/plot/phase_strip.h"
#include "ui/plot/polylines.h"

namespace spamm::ui {
namespace {

void paintGuides(QPainter& painter, const Chart& chart, const QRectF& frame, const Theme& theme)
{
    const auto pixelOf = [&frame](Point shares) {
        return QPointF(frame.left() + shares.x * frame.width(), frame.bottom() - shares.y * frame.height());
    };
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Guide& guide : chart.guides) {
        if (const Polyline line = lineOf(guide, chart); !guide.isHidden && !line.empty()) {
            painter.setPen(penOf(guide.style, theme));
            painter.drawLine(pixelOf(line.front()), pixelOf(line.back()));
        }
    }
}

} // namespace

void Overlay::paint(QPainter& painter, int oversampling) const
{
    if (const Map* map = figure.map()) {
        painter.setFont(font);
        paintMap(painter, *map, frame, theme, oversampling, images);
    } else if (const Cloud* cloud = figure.cloud()) {
        painter.setFont(legendFont);
        paintCloud(painter, *cloud, frame.rect, theme, oversampling);
    } else if (const Chart* chart = figure.chart()) {
        painter.setFont(legendFont);
        paintPhases(painter, *chart, frame.rect, theme);
        paintGuides(painter, *chart, frame.rect, theme);
        paintMarks(painter, *chart, frame.rect, theme);
        legend.paint(painter, theme);
    }
}

} // namespace spamm::ui
