#pragma once

#include "compute/matrix/analysis/analysis.h"

namespace spamm {

/// Of one run on F, which is the problem's A, with its B as the overlap or with none. It cannot be stopped, so it gives
/// none where the device's nominal rates expect more than `longest` seconds.
std::optional<double> timeEigensolver(const Analysis& analysis, bool hasOverlap, double longest,
                                      const Progress& progress);

} // namespace spamm
