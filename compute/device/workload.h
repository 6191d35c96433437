#pragma once

#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"

#include <cstdint>
#include <vector>

namespace spamm {

/// Which maps of C to fill. The bounds have a cell wherever any product is positive, often ten times as many as the
/// workload has.
enum class CutMaps { None, Workload, WorkloadAndBounds };

/// What one threshold keeps and skips. A map that was not asked for has no rows.
struct WorkloadMaps {
    std::vector<Index> validInRows;    ///< The valid products of each tile row of C.
    double errorBound = 0.0;           ///< The Euclidean norm of the bounds; the same bits whichever maps are filled.
    SparseGrid<std::int32_t> workload; ///< For each tile (i,j) of C, the number of valid l, where that is not zero.
    SparseGrid<double> bounds;         ///< The sum of a[i,l]·b[l,j] over the other l, in order of l, likewise.
};

/// Stage 2 on a device, which keeps the norm maps where it computes. May be called from many threads at once.
class WorkloadCounter {
public:
    virtual ~WorkloadCounter() = default;

    /// Takes time for the positive products alone. Throws MemoryError if a map does not fit.
    virtual WorkloadMaps count(double threshold, CutMaps wanted, const Progress& progress) const = 0;
};

} // namespace spamm
