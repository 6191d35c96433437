#pragma once

#include "ui/model/state.h"

namespace spamm::ui {

/// What a study has found, in a few short lines. Empty while the results do not hold it.
QString findingsOf(Study study, const Results& results);

/// δ, the entries that it keeps and drops, and what became of the product.
QString describe(const TruncationPoint& point);

QString imbalanceText(const DeviceSplit& split);

} // namespace spamm::ui
