#include "ui/plot/overlay.h"

#include "ui/plot/map_painter.h"
#include "ui/plot/marks.h"

namespace spamm::ui {

void Overlay::paint(QPainter& painter, int oversampling) const
{
    if (const Map* map = figure.map()) {
        painter.setFont(font);
        paintMap(painter, *map, frame, theme, oversampling);
    } else if (const Chart* chart = figure.chart()) {
        painter.setFont(legendFont);
        paintMarks(painter, *chart, frame.rect, theme);
        legend.paint(painter, theme);
    }
}

} // namespace spamm::ui
