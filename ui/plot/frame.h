#pragma once

#include "ui/figures/figure.h"

#include <QRectF>

namespace spamm::ui {

/// The data area of a figure as it was laid out: it turns values into pixels and back.
struct Frame {
    QRectF rect;
    Axis x;
    Axis y;
    bool downward = false; ///< As in a map, which has row 0 on top.

    QPointF pixelOf(Point point) const
    {
        const double share = y.shareOf(point.y);
        return {rect.left() + x.shareOf(point.x) * rect.width(),
                rect.top() + (downward ? share : 1.0 - share) * rect.height()};
    }

    Point pointAt(QPointF pixel) const
    {
        const double share = (pixel.y() - rect.top()) / rect.height();
        return {x.valueAt((pixel.x() - rect.left()) / rect.width()), y.valueAt(downward ? share : 1.0 - share)};
    }
};

} // namespace spamm::ui
