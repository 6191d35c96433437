#pragma once

#include "ui/figures/figure.h"

// What the user changes of a chart: the ranges of its axes, and which of its series show.

namespace spamm::ui {

void applySetting(const ChartSetting& setting, Chart& chart);

/// Shows the parts of both axes between these shares of their present ranges.
void showShares(ChartSetting& setting, const Chart& chart, Interval across, Interval up);

/// Without what is hidden, and with no more in its legend than a reader needs.
Figure forPrint(Figure figure);

} // namespace spamm::ui
