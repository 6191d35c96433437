#pragma once

#include "ui/plot/theme.h"

#include <QImage>

namespace spamm::ui {

/// Shaded dots, the nearer ones hiding the others, on a clear ground. It takes one pass over the sites, and no sorting.
QImage cloudImage(const Cloud& cloud, QSize size, const Theme& theme);

} // namespace spamm::ui
