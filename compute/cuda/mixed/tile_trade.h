#pragma once

#include "compute/device/tile_carrier.h"
#include "compute/device/tile_table.h"

// Lets ranks trade the tiles of mixed matrices, which stay on the GPU. An entry of a table is a Tile's place.
namespace spamm::cuda::mixed {

/// A matrix of quarters is copied.
TileTable tableOf(const DeviceMatrix& matrix);

/// In fp64 it shares the tiles, and in fp32 it is a copy.
std::unique_ptr<DeviceMatrix> matrixOf(TileTable table, int device);

/// It sends only the parts of a tile that will be used, through pinned memory.
std::unique_ptr<TileCarrier> makeCarrier(int device);

} // namespace spamm::cuda::mixed
