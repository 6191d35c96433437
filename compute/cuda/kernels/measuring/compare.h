#pragma once

#include "compute/cuda/kernels/views.h"
#include "compute/device/error_sums.h"

#include <cuda_runtime_api.h>

namespace spamm::cuda {

struct ComparedPatch {
    ErrorSums sums;
    int col = -1; ///< Negative for an item that stands for no patch of the region.
};

/// Each row of patches has an item for every record of either matrix, in order of their columns.
struct Comparison {
    MatrixView approx;
    MatrixView exact; ///< In fp64.
    TileSize tile = TileSize::T32;
    Interval patchRows;
    Interval patchCols;
    const Index* firstItems = nullptr; ///< Of each of those rows, and the end of the last.
    Index items = 0;
    ComparedPatch* patches = nullptr; ///< For each item.
    double* squaresOfTiles = nullptr; ///< For each item, its tiles' squared errors. May be null.
};

/// The precision is that of `approx`.
void launchCompare(const Comparison& comparison, Precision precision, cudaStream_t stream);

} // namespace spamm::cuda
