#pragma once

#include "ui/model/state.h"

namespace spamm::ui {

/// The session with what has been timed for it, as it is saved.
Session withTimings(const State& state);

/// Keeps those of the results, which are about to go, for when their settings return.
void rememberTimings(State& state);

/// Moves the timings of a session that was opened into its results. Those of other matrices or another device cannot
/// stand for these: their speed curve becomes a pin, and a notice says so. Without any, the remembered ones come back.
void restoreTimings(State& state);

} // namespace spamm::ui
