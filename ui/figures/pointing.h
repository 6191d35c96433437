#pragma once

#include "ui/figures/figure.h"

#include <QSizeF>

// What pointing at a figure means, apart from any widget.

namespace spamm::ui {

/// None outside the visible part of the map, which is drawn on so many pixels. Where a pixel shows the largest of
/// several tiles, the largest one within a pixel of the point: a thin band could not be hit otherwise.
std::optional<Tile> tileAt(const Map& map, Point point, QSizeF pixels);

/// The tile, its elements, its value and its sites.
QString describe(const Map& map, Tile tile);

/// The entry at a point of a map that shows its entries.
QString describeEntry(const Map& map, Point point);

/// The site, its rows as they were given, and its value.
QString describe(const Cloud& cloud, Index site);

/// The data nearest to the point, never the point itself: that would read as a result.
QString describe(const Chart& chart, Point point);

/// Shows this range of a side, in tiles, moved and cut to fit the map.
void showRange(ViewSettings& view, const Map& map, const MapSide& side, Interval range);

/// A factor below 1 zooms in. The point stays where it is.
void zoomAbout(ViewSettings& view, const Map& map, Point point, double factor);

/// Selects the nearest tile of the map, and pans to it if it is out of sight.
void selectAndReveal(ViewSettings& view, const Map& map, Tile tile);

} // namespace spamm::ui
