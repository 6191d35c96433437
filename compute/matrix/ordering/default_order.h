#pragma once

#include "compute/sources/permuted_source.h"

namespace spamm {

/// Whether another order is likely to save far more than it costs to find. For square matrices of one size; b may be a.
bool isScattered(const MatrixSource& a, const MatrixSource& b, const Progress& progress);

/// The order that gathers their large entries, with no norm map and no device.
Permutation gatheringOrder(const MatrixSource& a, const MatrixSource& b, const Progress& progress);

} // namespace spamm
