#pragma once

#include "compute/cpu/tile_matrix.h"

#include <span>
#include <vector>

namespace spamm::cpu {

/// Instruments::skippingErrors.
std::vector<double> skippingErrorsOf(const TileMatrix& a, const TileMatrix& b, std::span<const double> thresholds,
                                     const Progress& progress);

} // namespace spamm::cpu
