#pragma once

#include "compute/lab/json/json_place.h"
#include "ui/model/view_settings.h"

namespace spamm::ui {

void transfer(const JsonPlace& json, ViewSettings& view);

} // namespace spamm::ui
