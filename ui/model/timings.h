#pragma once

#include "ui/model/state.h"

namespace spamm::ui {

/// The names under which a session saves findings, beside its benchmark.
std::vector<std::string> savedStudies();

/// The session with what has been timed for it on request, as it is saved.
Session withTimings(const State& state);

/// Moves the timings of a session that was opened into the store. Those of other matrices or another device cannot
/// stand for the results: their speed curve becomes a pin, and a notice says so.
void storeTimings(State& state);

} // namespace spamm::ui
