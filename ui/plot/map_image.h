#pragma once

#include "ui/figures/figure.h"

#include <QImage>

namespace spamm::ui {

/// The visible part of a map, with one pixel of the image for each of the device. Where cells outnumber pixels, a
/// pixel shows the largest of its cells, so no lone tile or thin diagonal is lost. It takes time for the pixels
/// alone, since it reads the level of the map's pyramid that suits them.
QImage mapImage(const Map& map, QSize size, QRgb zeroColour);

/// The ramp from the bottom to the top.
QImage rampImage(QSize size);

} // namespace spamm::ui
