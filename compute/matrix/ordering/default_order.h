#pragma once

#include "compute/sources/permuted_source.h"

namespace spamm {

/// Whether another order is likely to save far more than it costs to find. For square matrices of one size; b may be a.
/// With `only`, it judges by those tile rows of 32.
bool isScattered(const MatrixSource& a, const MatrixSource& b, const Progress& progress,
                 std::optional<Interval> only = std::nullopt);

/// The order that gathers their large entries, with no norm map and no device.
Permutation gatheringOrder(const MatrixSource& a, const MatrixSource& b, const Progress& progress);

} // namespace spamm
