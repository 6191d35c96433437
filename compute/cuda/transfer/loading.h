#pragma once

#include "compute/cuda/patch_matrix.h"
#include "compute/device/problem.h"

#include <memory>

// The two passes that stream a source's quarters through the device, rounding them to a precision.
namespace spamm::cuda {

/// Device::normMap. Holds one batch of quarters at a time.
NormMap streamNormMap(const MatrixSource& source, TileSize tile, Precision precision, const Stream& stream,
                      const Progress& progress);

/// Device::load.
std::unique_ptr<PatchMatrix> loadRounded(const MatrixSource& source, const NormMap& map, TileSize tile,
                                         Precision precision, const Stream& stream, const Progress& progress);

/// Device::loadWhole in Mixed, for tiles of 32, in one pass: a mixed matrix whose tiles are all exact.
DeviceResult loadExactTiles(const MatrixSource& source, int device, const Progress& progress);

} // namespace spamm::cuda
