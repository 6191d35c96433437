#pragma once

#include "ui/plot/map_image.h"

#include <QPainter>

namespace spamm::ui {

/// Between a picture and its colour bar, and of the bar itself.
inline constexpr int colourBarGap = 9;
inline constexpr int colourBarWidth = 11;

/// Makes the image for the device pixels that the rectangle covers, so that the painter never drops one by scaling.
template <typename MakeImage>
void paintPixels(QPainter& painter, QRectF rect, int oversampling, MakeImage makeImage)
{
    const QTransform toDevice = painter.deviceTransform();
    const QRect pixels = toDevice.mapRect(rect).toRect();
    if (!pixels.isEmpty()) {
        painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform, false);
        painter.drawImage(toDevice.inverted().mapRect(QRectF(pixels)), makeImage(pixels.size() * oversampling));
        painter.setRenderHint(QPainter::Antialiasing);
    }
}

/// Outside the rectangle, where it hides no cell.
inline void outline(QPainter& painter, QRectF rect, const QColor& colour, double width = 1.0)
{
    painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(rect.adjusted(-width / 2, -width / 2, width / 2, width / 2));
}

inline void paintRamp(QPainter& painter, QRectF bar, const Axis& colours, Ramp ramp, const Theme& theme,
                      int oversampling)
{
    outline(painter, bar, theme.axis());
    paintPixels(painter, bar, oversampling, [&](QSize size) { return colourBarImage(colours, ramp, size, theme); });
}

} // namespace spamm::ui
