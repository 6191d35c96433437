#pragma once

#include "compute/run/json_place.h"
#include "ui/model/results.h"

// Pinned curves in a session file. The keys are those of `spamm --json`.

namespace spamm::ui {

void transfer(const JsonPlace& json, Curves& curves);

/// Equal for equal pins.
std::string pinsJson(std::vector<Curves> pins);

} // namespace spamm::ui
