#pragma once

#include "ui/model/state.h"

namespace spamm::ui {

/// The `spamm` command that reproduces the outcome, quoted for a POSIX shell.
/// The studies and the timed pins add a command each, which the command line has for matrices only.
QString commandOf(const State& state);

} // namespace spamm::ui
