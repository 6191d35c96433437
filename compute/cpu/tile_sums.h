#pragma once

#include "compute/cpu/tile_matrix.h"
#include "compute/device/combination.h"

// Arithmetic that goes tile by tile.
namespace spamm::cpu {

/// Device::combine.
void combineTiles(const Combination& combination, DeviceResult& result, const Progress& progress);

/// Device::innerProduct.
double innerProductOf(const TileMatrix& a, const TileMatrix& b, const Progress& progress);

} // namespace spamm::cpu
