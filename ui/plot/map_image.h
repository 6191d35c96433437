#pragma once

#include "ui/figures/figure.h"
#include "ui/plot/theme.h"

#include <QImage>

namespace spamm::ui {

/// The visible part of a map, with one pixel of the image for each of the device. Where cells outnumber pixels, a
/// pixel shows the largest of its cells, so no lone tile or thin diagonal is lost. It takes time for the pixels
/// alone, since it reads the level of the map's pyramid that suits them.
QImage mapImage(const Map& map, QSize size, const Theme& theme);

/// Keeps the last image. The slider moves the mark of τ on a factor's map, but seldom changes its cells.
class MapImageCache {
public:
    QImage imageOf(Map map, QSize size, const Theme& theme);

private:
    Map m_map;
    bool m_isDark = false;
    QImage m_image;
};

/// From the bottom to the top.
QImage colourBarImage(const Axis& colours, Ramp ramp, QSize size, const Theme& theme);

} // namespace spamm::ui
