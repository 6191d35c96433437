#pragma once

#include "compute/cuda/kernels/mixed/views.h"
#include "compute/cuda/kernels/sums/vectors.h"

namespace spamm::cuda::mixed {

/// Adds matrix · vectors, in fp64.
void launchTimesVectors(const Rows& matrix, Index rows, const double* vectors, const VectorUpdate& update,
                        cudaStream_t stream);

} // namespace spamm::cuda::mixed
