#pragma once

#include "compute/core/progress.h"
#include "compute/matrix/problem.h"

#include <vector>

namespace spamm {

struct Edge {
    Index to = 0;
    double weight = 0.0; ///< Positive.
};

/// The edges of each node, in order of their other ends. Each edge is listed at both, and none is a loop.
using Graph = std::vector<std::vector<Edge>>;

/// Links the indices of square matrices by the magnitudes of each row's largest entries. A and B weigh the same.
Graph magnitudeGraph(const Problem& problem, const Progress& progress);

} // namespace spamm
