#pragma once

#include "compute/cuda/kernels/split/evenness.h"
#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

namespace spamm::cuda {

/// The tile norms, and the largest of each patch, for a matrix or for some of its records.
struct NormJob {
    MatrixView matrix; ///< If its norms are null, it gets none.
    int firstSlot = 0; ///< The one with which `matrix.entries` starts.

    /// In fp32, unless it is null: the uneven tiles are added to it, and marked in the matrix if that has room for
    /// marks.
    UnevenTiles* uneven = nullptr;

    /// For a caller's array: it is raised to the largest entry, for which a NaN counts as infinite.
    double* largest = nullptr;
};

/// One launch for two matrices, so that the first one's tail overlaps the second. `second` may be empty. Either both
/// are a caller's arrays or neither is. Those get all their records too.
void launchNorms(const NormJob& first, const NormJob& second, TileSize tile, Precision precision, cudaStream_t stream);

} // namespace spamm::cuda
