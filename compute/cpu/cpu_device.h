#pragma once

#include "compute/matrix/device.h"

namespace spamm {

DevicePtr makeCpuDevice();

} // namespace spamm
