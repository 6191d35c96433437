#pragma once

#include "compute/core/progress.h"
#include "compute/cpu/tile_matrix.h"
#include "compute/device/problem.h"

// The passes that read each tile of one matrix once.
namespace spamm::cpu {

/// Device::normMap.
NormMap normMapOf(const MatrixSource& source, TileSize tile, Precision precision, const Progress& progress);

/// The same norms, from a matrix that is already rounded and in memory. There is a cell for each of its tiles.
SparseGrid<double> normsOf(const TileMatrix& matrix, const Progress& progress);

/// Device::load.
std::unique_ptr<TileMatrix> loadTiles(const MatrixSource& source, const NormMap& map, TileSize tile,
                                      Precision precision, const Progress& progress);

} // namespace spamm::cpu
