#pragma once

#include "compute/device/device.h"

namespace spamm {

/// Refuses sparse input whose tiles would not fit on the device, such as entries scattered one to a tile, with a
/// ScatteredInput that names the need, the room and reordering. It reads no entries and allocates no tiles, so it comes
/// before stage 1 wherever stage 3 is to follow, unless the matrices are reordered first.
void requireRoomForTiles(const Device& device, const Problem& problem);

/// The same for F and S.
void requireRoomToIterate(const Device& device, const Problem& problem);

/// The bytes that the tiles of this map take on the device.
Index bytesToLoad(const Device& device, const SparseGrid<double>& norms, TileSize tile, Precision precision);

/// Throws MemoryError, saying what would fit, if the tiles of A and B do not.
void requireRoomToLoad(const Device& device, const Problem& problem, const NormMaps& maps);

} // namespace spamm
