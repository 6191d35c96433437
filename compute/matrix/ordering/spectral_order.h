#pragma once

#include "compute/matrix/ordering/graph.h"
#include "compute/sources/permuted_source.h"

namespace spamm {

/// One or two orders for the rows of a magnitudeGraph(), the more promising first. Similar rows move as clusters.
///
/// One sorts each connected part by its Fiedler vector. That suits only what is long and thin, and is left out
/// otherwise. The other goes on to cut at the weakest point, if possible between two tiles, and sorts again,
/// recursively. This keeps neighbours together in several dimensions, and within blocks that are barely linked.
std::vector<Permutation> spectralOrders(const Graph& rows, const Progress& progress);

} // namespace spamm
