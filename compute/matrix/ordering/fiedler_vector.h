#pragma once

#include "compute/core/progress.h"
#include "compute/matrix/ordering/graph.h"

#include <vector>

namespace spamm {

/// Approximates the second eigenvector x of L·x = λ·D·x, for the Laplacian L and the degrees D of a connected,
/// undirected graph of two nodes or more. It places strongly linked nodes close together, and costs a fixed number of
/// passes over the edges.
std::vector<double> fiedlerVector(const Graph& graph, const Progress& progress);

} // namespace spamm
