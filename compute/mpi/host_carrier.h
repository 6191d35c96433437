#pragma once

#include "compute/device/tile_carrier.h"

namespace spamm::mpi {

/// For row-major tiles on the host. One in fp64 that is used in no more than fp32 travels in that.
std::unique_ptr<TileCarrier> makeHostCarrier(TileSize tile, Precision precision);

} // namespace spamm::mpi
