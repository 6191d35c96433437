#pragma once

#include "ui/plot/frame.h"
#include "ui/plot/theme.h"

#include <QPainter>

namespace spamm::ui {

QPen penOf(const Style& style, const Theme& theme);

void paintMark(QPainter& painter, QPointF centre, const Style& style, const QColor& colour, double scale = 1.0);

/// Whether the point has a place on the chart. What has overflowed never has.
bool isPlottable(Point point, const Axis& x, const Axis& y);

/// Whether the point is a zero that the log axis cannot show, and so gets a mark at the bottom.
bool isZeroOnLogAxis(Point point, const Axis& x, const Axis& y);

/// The marks of all series, and those of zeros.
void paintMarks(QPainter& painter, const Chart& chart, QRectF rect, const Theme& theme);

} // namespace spamm::ui
