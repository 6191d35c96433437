#pragma once

#include "compute/cuda/kernels/transfer/reading.h"
#include "compute/sources/matrix_source.h"

namespace spamm::cuda {

/// Of a source that has a gpu(): a caller's array, or a resident matrix.
Readable readableOf(const MatrixSource& source);

} // namespace spamm::cuda
