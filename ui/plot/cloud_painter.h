#pragma once

#include "ui/plot/theme.h"

#include <QPainter>

namespace spamm::ui {

/// Draws the sites, their box, a scale and the colour bar; its axis is drawn elsewhere. See paintMap() for the
/// oversampling.
void paintCloud(QPainter& painter, const Cloud& cloud, const QRectF& rect, const Theme& theme, int oversampling);

} // namespace spamm::ui
