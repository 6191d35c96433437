#pragma once

#include "compute/cpu/tile_matrix.h"
#include "compute/device/baselines.h"

namespace spamm::cpu {

/// Baselines::ownDense.
std::unique_ptr<DenseProduct> makeOwnDenseProduct(const TileMatrix& a, const TileMatrix& b, bool isSymmetric,
                                                  const Progress& progress);

} // namespace spamm::cpu
