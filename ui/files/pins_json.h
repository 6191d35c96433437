#pragma once

#include "compute/lab/json/json_place.h"
#include "ui/model/state.h"

// What a session file holds of measurements: the pins and the timings.

namespace spamm {

/// Not in ui, since the lists and maps of JsonPlace look for it beside that class.
void transfer(const JsonPlace& json, QString& text);

} // namespace spamm

namespace spamm::ui {

void transfer(const JsonPlace& json, Curves& curves);
void transfer(const JsonPlace& json, Timings& timings);

/// For telling whether any of it has changed. Empty where there is none.
std::string measuredJson(Session session);

} // namespace spamm::ui
