#pragma once

#include "compute/device/device_vectors.h"

namespace spamm::cuda {

/// Device::vectors.
std::unique_ptr<DeviceVectors> makeCudaVectors(Index rows, int device);

} // namespace spamm::cuda
