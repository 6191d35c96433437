#pragma once

#include "compute/core/progress.h"
#include "compute/sources/matrix_source.h"

#include <vector>

namespace spamm {

/// For each new place, the old index that moves there.
using Permutation = std::vector<Index>;

Permutation identityPermutation(Index size);
Permutation inverseOf(const Permutation& permutation);

/// Entry (r, c) is entry (permutation[r], permutation[c]) of the square source. A source that is sparse or on a GPU is
/// copied, as a sparse one; any other is read on demand. Throws MemoryError if the copy does not fit.
SourcePtr permuted(const SourcePtr& source, const Permutation& permutation, const Progress& progress);
SparseGrid<double> permuted(const CsrView& entries, const Permutation& permutation, const Progress& progress);

} // namespace spamm
