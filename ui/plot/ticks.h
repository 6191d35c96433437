#pragma once

#include "ui/figures/figure.h"

namespace spamm::ui {

struct Ticks {
    std::vector<double> values;
    QStringList labels; ///< One for each value, and no two alike.
    std::vector<double> minorValues;
};

/// Round values within the axis' range: about `room` of them at most, and on a Whole axis whole numbers only.
Ticks ticksOf(const Axis& axis, int room);

} // namespace spamm::ui
