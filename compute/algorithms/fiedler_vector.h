#pragma once

#include "compute/algorithms/magnitude_graph.h"

#include <optional>

namespace spamm {

/// The second eigenvector x of L·x = λ·D·x, for the Laplacian L and the degrees D of a connected graph of three nodes
/// or more. It places strongly linked nodes close together. None if no affordable method converges.
std::optional<std::vector<double>> fiedlerVector(const Graph& graph, const Progress& progress);

} // namespace spamm
