#pragma once

#include "ui/figures/figure.h"

#include <QByteArray>

namespace spamm::ui {

/// A header, then a line for each point: run, series, x, y. Ratios are fractions, and numbers round-trip.
/// A named guide is a line with its one coordinate.
QByteArray chartCsv(const Chart& chart);

/// Runs are named after files, and a spreadsheet would evaluate a name that starts like a formula.
QString inertText(const QString& text);

} // namespace spamm::ui
