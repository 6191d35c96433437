#pragma once

#include "compute/device/gpu_buffers.h"

namespace spamm::cuda {

std::unique_ptr<GpuBuffers> makeBuffers(int device);

} // namespace spamm::cuda
