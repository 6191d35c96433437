#pragma once

#include "compute/cuda/transfer/device_source.h"

namespace spamm::cuda {

/// Null unless the source came from borrowGpuArray(), and lies on the stream's GPU.
std::unique_ptr<DeviceSource> sourceOfArrayOnSameGpu(const MatrixSource& source, const Stream& stream);

} // namespace spamm::cuda
