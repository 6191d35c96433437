#pragma once

#include "compute/core/progress.h"
#include "compute/device/problem.h"
#include "compute/matrix/ordering/graph.h"

namespace spamm {

/// Links the indices of square matrices by the magnitudes of each row's largest entries. A and B weigh the same.
Graph magnitudeGraph(const Problem& problem, const Progress& progress);

} // namespace spamm
