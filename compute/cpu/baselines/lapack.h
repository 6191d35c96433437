#pragma once

#include "compute/cpu/tile_matrix.h"

#include <optional>

namespace spamm::cpu {

/// Baselines::eigensolverSeconds.
std::optional<double> lapackSeconds(const TileMatrix& matrix, const TileMatrix* metric);

} // namespace spamm::cpu
