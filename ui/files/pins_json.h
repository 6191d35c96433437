#pragma once

#include "compute/lab/json_place.h"
#include "ui/model/state.h"

// What a session file holds of measurements: the pins and the timings.

namespace spamm::ui {

void transferText(const JsonPlace& json, QString& text);
void transferTextIfThere(const JsonPlace& json, QString& text);

void transfer(const JsonPlace& json, Curves& curves);
void transfer(const JsonPlace& json, Timings& timings);

/// For telling whether any of it has changed. Empty where there is none.
std::string measuredJson(Session session);

} // namespace spamm::ui
