#pragma once

#include "compute/cpu/product/result_builder.h"

namespace spamm::cpu {

/// Device::multiply. To be mirrored, the upper triangle must be asked for whole.
void multiplyValid(const TileMatrix& a, const TileMatrix& b, const ProductOptions& options, Given given,
                   DeviceResult& result, const Progress& progress);

} // namespace spamm::cpu
