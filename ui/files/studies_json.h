#pragma once

#include "ui/files/json_fields.h"
#include "ui/model/state.h"

class QDir;

namespace spamm::ui {

/// The studies that are on, each under a key of its own. Paths are relative to the folder.
QJsonObject studiesJson(const Session& session, const QDir& folder);

/// Switches on those that are named. Throws InputError.
void readStudies(const JsonFields& json, const QDir& folder, Session& session);

} // namespace spamm::ui
