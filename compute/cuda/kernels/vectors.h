#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

namespace spamm::cuda {

/// One for each lane of a warp.
inline constexpr Index vectorCount = 32;

/// sums += matrix · vectors, in fp64. The matrix is in fp64 or fp32, and the two arrays are row-major.
void launchTimesVectors(const MatrixView& matrix, Precision precision, const double* vectors, double* sums,
                        cudaStream_t stream);

} // namespace spamm::cuda
