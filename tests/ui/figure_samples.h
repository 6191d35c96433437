#pragma once

#include "ui/figures/figure.h"

#include <QImage>

namespace spamm::ui::test {

/// A whole map of these cells.
Figure mapFigure(const Grid<double>& cells, const ColourSetting& colours = {});
Figure mapFigure(const TileMap& cells, const ColourSetting& colours);

/// 2048² zeros with 100 lone ones, far from each other, which reach to the edges.
Grid<double> loneCells();

/// One blue line on a log axis from 1e-3 to 1e3.
Figure lineFigure(std::vector<Point> points);

/// The separate patches of the ramp's highest colour.
int brightPatches(const QImage& image);

} // namespace spamm::ui::test
