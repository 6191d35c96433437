#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

#include <cstdint>

namespace spamm::cuda {

/// Fills the two maps of WorkloadMaps.
void launchWorkload(const double* normsA, const double* normsB, const Shape& tiles, double threshold,
                    std::int32_t* workload, double* bounds, cudaStream_t stream);

} // namespace spamm::cuda
