#pragma once

#include "ui/model/state.h"

namespace spamm::ui {

/// What a study has found, in a few short lines. Empty while the results do not hold it.
QString studyText(Study study, const State& state);

/// The file of the structure, and how it was read. Empty without one.
QString structureText(const State& state);

QString imbalanceText(const DeviceSplit& split);

} // namespace spamm::ui
