#pragma once

#include "ui/files/json_fields.h"
#include "ui/model/results.h"

// Pinned curves in a session file. The keys are those of `spamm --json`.

namespace spamm::ui {

QJsonObject toJson(const Curves& curves);
QJsonArray toJson(const std::vector<Curves>& pins);
Curves curvesFrom(const JsonFields& json);

} // namespace spamm::ui
