#pragma once

#include "ui/model/tasks.h"

namespace spamm::ui {

/// Reads the session's records, as results that have their maps and all that was measured, but no matrices.
Entry openRecords(const Session& session, const Progress& progress);

} // namespace spamm::ui
