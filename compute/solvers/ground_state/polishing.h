#pragma once

#include "compute/solvers/stepper.h"

namespace spamm {

/// McWeeny's step 3·D·S·D − 2·D·S·D·S·D, in fp64 with nothing skipped. It leaves only the errors across the gap, which
/// enter an energy in second order. Where it would add much to the attempt's cost, D stays as it is.
DeviceResult polishedIfCheap(DeviceResult density, const DeviceMatrix* overlap, double condition,
                             const Stepper& stepper);

} // namespace spamm
