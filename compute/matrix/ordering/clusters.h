#pragma once

#include "compute/matrix/ordering/graph.h"

namespace spamm {

/// Gathers the rows of a magnitudeGraph() that have much the same large entries, such as those of an atom or a small
/// molecule. The clusters have a few rows at most, and are numbered in the order of their first ones.
Groups clustersOfSimilarRows(const Graph& graph);

} // namespace spamm
