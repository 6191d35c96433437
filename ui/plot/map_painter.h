#pragma once

#include "ui/plot/frame.h"
#include "ui/plot/map_image.h"
#include "ui/plot/pixel_painting.h"

namespace spamm::ui {

/// The largest rectangle within `room` that keeps the cells square, as long as it stays readable.
QRect mapRect(const Map& map, QRect room);

/// Draws the cells, the selection and the colour bar with its swatch for zero; the axes are drawn elsewhere.
/// `oversampling` is for vector formats, whose own pixels are too coarse for print.
void paintMap(QPainter& painter, const Map& map, const Frame& frame, const Theme& theme, int oversampling,
              MapImageCache& cache);

/// From the cells to the colour bar. The devices of the rows stand in between.
int colourBarOffset(const Map& map);

} // namespace spamm::ui
