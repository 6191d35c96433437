#pragma once

#include "ui/figures/figure.h"

namespace spamm::ui {

/// In shares of the axes, from 0 to 1.
using Polyline = std::vector<Point>;

/// The line of a series, with a gap at each point that has no place on the axes; or the outline of its bars.
/// It is cut at the frame, because SVG is written without clipping.
std::vector<Polyline> piecesOf(const Series& series, const Axis& x, const Axis& y);

struct Stroke {
    Polyline points;
    Style style;

    bool operator==(const Stroke&) const = default;
};

/// The lines and bars of all series that are shown, from the lowest up.
std::vector<Stroke> strokesOf(const Chart& chart);

/// Empty for a guide that lies outside the chart.
Polyline lineOf(const Guide& guide, const Chart& chart);

} // namespace spamm::ui
