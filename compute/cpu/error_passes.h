#pragma once

#include "compute/cpu/tile_matrix.h"
#include "compute/matrix/error_sums.h"

// What the exact and the probed error are built on.
namespace spamm::cpu {

/// Device::compare.
ErrorSums compareTiles(const TileMatrix& approx, const TileMatrix& exact, const Epilogue& epilogue, const Block& region,
                       std::span<RowCells<double>> tileErrors, const Progress& progress);

/// Device::addTimesVectors.
void addTilesTimesVectors(const TileMatrix& matrix, const Grid<double>& vectors, Grid<double>& sums,
                          const Progress& progress);

} // namespace spamm::cpu
