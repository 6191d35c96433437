#pragma once

#include "compute/cpu/tile_matrix.h"
#include "compute/device/error_sums.h"

namespace spamm::cpu {

/// Instruments::compare.
ErrorSums compareTiles(const TileMatrix& approx, const TileMatrix& exact, const Block& region,
                       std::span<RowCells<double>> tileErrors, const Progress& progress);

} // namespace spamm::cpu
