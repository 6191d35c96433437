#pragma once

#include "ui/figures/figure.h"

#include <QImage>

namespace spamm::ui {

/// The visible part of a map, with one pixel of the image for each of the device. Where cells outnumber pixels, a
/// pixel shows the largest of its cells, so no lone tile or thin diagonal is lost.
QImage mapImage(const Map& map, QSize size, QRgb zeroColour);

/// The ramp from the bottom to the top.
QImage rampImage(QSize size);

} // namespace spamm::ui
