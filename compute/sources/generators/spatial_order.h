#pragma once

#include "compute/sources/structure.h"

#include <span>

namespace spamm {

/// For each place, the number of the position that goes there, such that neighbours in space are neighbours in the
/// list.
std::vector<Index> spatialOrder(std::span<const Position> positions);

} // namespace spamm
