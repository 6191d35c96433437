#pragma once

#include "compute/matrix/ordering/graph.h"
#include "compute/sources/permuted_source.h"

namespace spamm {

struct SpectralOrders {
    /// Each connected part by its Fiedler vector: the natural order of anything long and thin.
    Permutation sorted;

    /// The same, then cut at the weakest point, if possible between two tiles, and sorted again, recursively. This
    /// keeps neighbours together in several dimensions, and orders the insides of blocks that are barely linked.
    Permutation bisected;
};

SpectralOrders spectralOrders(Graph graph, const Progress& progress);

} // namespace spamm
