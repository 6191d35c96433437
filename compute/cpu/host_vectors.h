#pragma once

#include "compute/device/device_vectors.h"

namespace spamm::cpu {

/// Device::vectors.
std::unique_ptr<DeviceVectors> makeHostVectors(Index rows);

} // namespace spamm::cpu
