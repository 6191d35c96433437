#pragma once

#include "compute/cpu/tile_matrix.h"
#include "compute/device/device.h"

namespace spamm::cpu {

/// Device::diagonalise.
Eigenvectors diagonaliseByLapack(const Device& device, const TileMatrix& matrix, const TileMatrix* metric);

} // namespace spamm::cpu
