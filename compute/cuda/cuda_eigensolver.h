#pragma once

#include "compute/device/device.h"

namespace spamm::cuda {

/// Device::diagonalise.
Eigenvectors diagonaliseByCusolver(const Device& device, const DeviceMatrix& matrix, const DeviceMatrix* metric);

} // namespace spamm::cuda
