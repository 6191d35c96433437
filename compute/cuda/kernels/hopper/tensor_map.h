#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda.h>

namespace spamm::cuda::hopper {

struct TensorMap {
    CUtensorMap encoded;
    ArrayShape array;
};

/// Describes copies of boxRows×boxCols elements of a matrix's quarters to the copy engine. Boxes with rows of 128 bytes
/// are swizzled, and tf32 values are rounded on their way.
TensorMap tensorMap(const MatrixView& matrix, Precision precision, int boxRows, int boxCols);

} // namespace spamm::cuda::hopper
