#pragma once

#include "compute/solvers/stepper.h"

namespace spamm {

/// Rᵀ·M·R for a symmetric M, as Rᵀ·(M·R).
struct Congruence {
    const DeviceMatrix* right = nullptr;
    const DeviceMatrix* transposed = nullptr; ///< Of that.
    StepKind firstKind = StepKind::FockTimesZ;
    double firstWeight = 1.0;
    StepKind secondKind = StepKind::Orthogonal;
    double secondWeight = 1.0;
};

/// M·R is the largest matrix of an iteration. Where it does not fit, this goes panel by panel, and then empties
/// `middle` to make room for their sum.
DeviceResult transformed(Stepper& stepper, DeviceResult& middle, const Congruence& congruence);

} // namespace spamm
