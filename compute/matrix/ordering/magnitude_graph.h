#pragma once

#include "compute/core/progress.h"
#include "compute/matrix/ordering/graph.h"
#include "compute/sources/matrix_source.h"

namespace spamm {

/// A magnitude that more than `count` of the values reach, and mostly not twice as many. Zero if there are few values.
/// `count` is at most 32.
double floorOfLargest(std::span<const double> values, Index count);

/// Links each row of square matrices to the columns of its largest entries, the largest first. A and B weigh the same.
/// With `only`, it has a node for each of those rows, whose edges still lead to columns of the whole.
Graph magnitudeGraph(const MatrixSource& a, const MatrixSource& b, const Progress& progress,
                     std::optional<Interval> only = std::nullopt);

} // namespace spamm
