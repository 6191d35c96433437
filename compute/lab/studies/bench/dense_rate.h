#pragma once

#include "compute/matrix/analysis/analysis.h"

namespace spamm {

/// The floating-point operations a second of this device's fastest dense product, from some milliseconds of it.
double denseRate(const Device& device, Precision precision, const Progress& progress);

/// What the problem's dense product would take at that rate.
double expectedDenseSeconds(const Analysis& analysis, double rate);

} // namespace spamm
