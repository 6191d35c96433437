#pragma once

#include "compute/lab/studies/advise/advice.h"

namespace spamm {

/// None where it misses the relative error, or has too much work to beat SpAMM's multiply-adds.
std::optional<SparseTiming> sparseTimingOf(const Analysis& analysis, double aim, double workOfSpamm,
                                           const Progress& progress);

} // namespace spamm
