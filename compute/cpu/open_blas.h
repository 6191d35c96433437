#pragma once

#include "compute/cpu/tile_matrix.h"
#include "compute/matrix/baselines.h"

#include <string>

namespace spamm::cpu {

/// Such as "OpenBLAS (Zen kernel)".
std::string openBlasName();

/// Baselines::dense, on OpenBLAS's own threads.
std::unique_ptr<DenseProduct> makeOpenBlasProduct(const TileMatrix& a, const TileMatrix& b, const Progress& progress);

} // namespace spamm::cpu
