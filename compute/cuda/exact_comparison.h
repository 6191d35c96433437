#pragma once

#include "compute/cuda/patch_matrix.h"
#include "compute/matrix/error_sums.h"
#include "compute/matrix/sparse_grid.h"

namespace spamm::cuda {

/// Device::compare.
ErrorSums compareWithExact(const PatchMatrix& approx, const PatchMatrix& exact, const Epilogue& epilogue,
                           const Block& region, std::span<RowCells<double>> tileErrors);

} // namespace spamm::cuda
