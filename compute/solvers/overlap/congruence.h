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

/// Throws MemoryError where M·R, which is the largest matrix of an iteration, does not fit.
DeviceResult inOneGo(Stepper& stepper, const DeviceMatrix& middle, const Congruence& by);

/// The same in parts, which never hold more than a panel of M·R. Each has some rows of the upper triangle, and their
/// mirror image.
std::vector<DeviceResult> panelsOf(Stepper& stepper, const DeviceMatrix& middle, const Congruence& by);
DeviceResult sumOfPanels(const Stepper& stepper, std::vector<DeviceResult> panels, double weight);

} // namespace spamm
