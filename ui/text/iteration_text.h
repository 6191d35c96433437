#pragma once

#include "ui/model/iteration.h"
#include "ui/text/summary.h"

namespace spamm::ui {

/// Such as "X ← 2X − X²".
QString formulaOf(const Step& step);

/// The part of its iteration that it belongs to, such as "purification".
QString phaseOf(const Step& step);

/// Such as "Step 12: X ← 2X − X²".
QString stepTitle(const Step& step, Index number);

Summary summaryOf(const IterationResults& run);
QString captionOf(const IterationResults& run);

} // namespace spamm::ui
