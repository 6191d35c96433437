#pragma once

#include "ui/figures/figure.h"

#include <QByteArray>

namespace spamm::ui {

/// A header, then a line for each point: run, series, x, y. Ratios are fractions, and numbers round-trip.
/// A named guide is a line with its one coordinate.
QByteArray chartCsv(const Chart& chart);

} // namespace spamm::ui
