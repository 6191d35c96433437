#pragma once

#include "ui/plot/theme.h"

namespace spamm::ui {

enum class Appearance { System, Light, Dark };

/// Names the application, and gives it its style, icon and number locale. Once, after the QApplication is made.
void setUpApplication();

/// System takes light or dark from the desktop's palette.
void applyAppearance(Appearance appearance);

Theme currentTheme();

} // namespace spamm::ui
