#pragma once

#include "ui/model/results.h"

namespace spamm::ui {

/// The `spamm` command that reproduces the outcome, quoted for a POSIX shell.
QString commandOf(const Results& results);

} // namespace spamm::ui
