#pragma once

#include "compute/cpu/tile_matrix.h"

namespace spamm::cpu {

/// Device::multiply.
void multiplyValid(const TileMatrix& a, const TileMatrix& b, const ProductOptions& options, Product& result,
                   const Progress& progress);

} // namespace spamm::cpu
