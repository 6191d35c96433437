#pragma once

#include "ui/figures/figure.h"

// What the user changes of a chart: the ranges of its axes, and which of its series show.

namespace spamm::ui {

void applySetting(const ChartSetting& setting, Chart& chart);

/// Shows the parts of both axes between these shares of their present ranges.
void showShares(ChartSetting& setting, const Chart& chart, Interval across, Interval up);

/// Without what is hidden, and with no more in its legend than a reader needs. It takes the wording that the
/// settings have for this key.
Figure forPrint(Figure figure, const PageSettings& settings, const QString& key = {});

/// Its title, the labels of its axes and the entries of its legend: all that PageSettings::texts can replace.
QStringList textsOf(Figure figure);

} // namespace spamm::ui
