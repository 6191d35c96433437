#pragma once

#include "ui/figures/figure.h"

namespace spamm::ui {

/// Gathers values, and makes an axis that shows them. What is not finite, or not positive on a log axis, is left out.
class AxisFitter {
public:
    AxisFitter(QString label, bool log, Axis::Format format = Axis::Format::Number);

    void include(double value);

    /// Leaves out what lies below this value, unless nothing would remain.
    void cutOffBelow(double value);

    /// `padding` is the share of the range that is added at each end. With only zeros to show, the axis is linear.
    Axis axis(double padding = 0.06) const;

private:
    Axis m_axis;
    std::optional<Interval> m_seen;
};

/// The colour axis of a map: the locked range, or else that of the positive values. A logarithmic one ends at the power
/// of ten below `least`, or eight decades under the top where that is 0.
Axis colourAxis(const TileMap& values, const ColourSetting& setting, const QString& label, Axis::Format format,
                double least = 0.0);

} // namespace spamm::ui
