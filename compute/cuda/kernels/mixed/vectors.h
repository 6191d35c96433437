#pragma once

#include "compute/cuda/kernels/mixed/views.h"
#include "compute/cuda/kernels/sums/vectors.h"

namespace spamm::cuda::mixed {

/// Adds matrix · vectors, with each tile in the arithmetic that it is kept in.
void launchTimesVectors(const Rows& matrix, bool hasHeads, Index rows, Index cols, const VectorsView& vectors,
                        const VectorUpdate& update, cudaStream_t stream);

} // namespace spamm::cuda::mixed
