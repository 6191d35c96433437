#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

// What follows the product kernels. The precision is the product's.
namespace spamm::cuda {

/// Of the tiles in one row of patches.
struct KeptTiles {
    Index count = 0;
    double squaredNorm = 0.0;
    double squaredDropped = 0.0;
};

/// Clears the tiles whose norm is below `drop`, and sums up each of the rows of patches. C must have its norms.
void launchDropping(const MatrixView& c, const Interval& patchRows, double drop, TileSize tile, Precision precision,
                    KeptTiles* ofRows, cudaStream_t stream);

} // namespace spamm::cuda
