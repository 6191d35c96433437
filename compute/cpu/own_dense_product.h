#pragma once

#include "compute/cpu/tile_matrix.h"
#include "compute/matrix/baselines.h"

namespace spamm::cpu {

/// Baselines::ownDense.
std::unique_ptr<DenseProduct> makeOwnDenseProduct(const TileMatrix& a, const TileMatrix& b, bool isSymmetric,
                                                  const Progress& progress);

} // namespace spamm::cpu
