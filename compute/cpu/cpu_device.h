#pragma once

#include "compute/device/device.h"

namespace spamm {

DevicePtr makeCpuDevice();

} // namespace spamm
