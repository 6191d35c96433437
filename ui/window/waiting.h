#pragma once

#include "ui/model/exploration.h"

namespace spamm::ui {

/// Runs the event loop until the exploration has nothing left to do and its views have drawn that.
/// For programs that drive the window; the window itself never waits.
void waitUntilSettled(const Exploration& exploration);

} // namespace spamm::ui
