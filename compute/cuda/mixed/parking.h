#pragma once

#include "compute/device/device.h"

namespace spamm::cuda::mixed {

/// As Device::parked(). Only a matrix that has its own tiles can be.
Device::Parked parked(const DeviceMatrix& matrix);

} // namespace spamm::cuda::mixed
