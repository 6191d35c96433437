#pragma once

#include "compute/solvers/overlap/basis.h"

namespace spamm {

/// McWeeny's step 3·D·S·D − 2·D·S·D·S·D, far more strictly than the steps before it. It leaves the errors across the
/// gap, which enter an energy in second order. Where it cannot help or does not fit, D stays as it is.
/// `weight` is that of the last steps.
DeviceResult polished(DeviceResult density, double weight, const Basis& basis, const Stepper& stepper);

} // namespace spamm
