#pragma once

#include "compute/device/device_vectors.h"

namespace spamm::cuda {

/// Device::vectors.
std::unique_ptr<DeviceVectors> makeCudaVectors(Index rows, int device);

/// Their arithmetic is only queued, until a result is asked for. So this comes before a matrix is overwritten.
void awaitVectors(int device);

} // namespace spamm::cuda
