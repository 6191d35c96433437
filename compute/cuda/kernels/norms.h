#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

namespace spamm::cuda {

/// The tile norms of one padded matrix, or of a panel of one.
struct NormJob {
    MatrixView matrix;
    Index rows = 0; ///< Without the padding.
    Index cols = 0;
    double* concentration = nullptr; ///< In fp32, it is raised to NormMap::concentration.
    double* norms = nullptr;
    Index rowStride = 0; ///< Of the norms.
    Index colStride = 1;
};

/// One launch for two matrices, so that the first one's tail overlaps the second. `second` may be empty.
void launchNorms(const NormJob& first, const NormJob& second, TileSize tile, Precision precision, cudaStream_t stream);

} // namespace spamm::cuda
