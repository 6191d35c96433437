#pragma once

#include "ui/plot/theme.h"

#include <QFontMetricsF>
#include <QPainter>

// The names of a chart's phases, above its frame.

namespace spamm::ui {

double heightOfPhases(const Chart& chart, const QFontMetricsF& metrics);

/// A name that is wider than its phase stands a line higher, or is left out if its neighbours leave no room there.
void paintPhases(QPainter& painter, const Chart& chart, const QRectF& frame, const Theme& theme);

} // namespace spamm::ui
