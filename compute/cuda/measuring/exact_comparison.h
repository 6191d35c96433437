#pragma once

#include "compute/core/sparse_grid.h"
#include "compute/cuda/patch_matrix.h"
#include "compute/device/error_sums.h"

namespace spamm::cuda {

/// Instruments::compare.
ErrorSums compareWithExact(const PatchMatrix& approx, const PatchMatrix& exact, const Block& region,
                           std::span<RowCells<double>> tileErrors);

} // namespace spamm::cuda
