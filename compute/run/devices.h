#pragma once

#include "compute/matrix/device.h"

namespace spamm {

/// Auto takes the GPU where one works. An explicit Cuda that cannot run throws DeviceError with the reason.
/// Starting a GPU can take a second.
DevicePtr makeDevice(BackendChoice choice);

} // namespace spamm
