#pragma once

#include "ui/model/exploration.h"

namespace spamm::ui {

/// A study that is switched on starts from its usual settings, and its figures come to the front.
void switchStudy(Exploration& exploration, Study study, bool on);

} // namespace spamm::ui
