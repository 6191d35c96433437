#pragma once

#include "compute/solvers/stepper.h"

namespace spamm {

/// The diagonal W that gives the rows of W·S·W about unit length. Basis functions that are not normalised make S look
/// ill-conditioned, and this undoes that. Null where the rows are alike already.
std::unique_ptr<DeviceMatrix> equilibratingWeights(const DeviceMatrix& overlap, const Stepper& stepper);

/// W·matrix·W in fp64. The weights are powers of two, so this rounds nothing.
DeviceResult weighted(const DeviceMatrix& matrix, const DeviceMatrix& weights, const Stepper& stepper);

} // namespace spamm
