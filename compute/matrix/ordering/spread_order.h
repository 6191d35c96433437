#pragma once

#include "compute/mpi/ranks.h"
#include "compute/sources/permuted_source.h"

namespace spamm {

/// The calls of default_order.h for the shares of the ranks, which make each together and get the same answer.
class SpreadOrdering {
public:
    SpreadOrdering(mpi::Ranks& ranks, const SourcePtr& a, const SourcePtr& b, const Progress& progress);

    bool isScattered() const;

    /// Strongly linked rows are merged until the graph is no larger than one rank's part. Its order gives each rank a
    /// region, whose rows that rank then orders by itself.
    Permutation gatheringOrder() const;

    /// Of A, with tiles of 32.
    Index occupiedTiles() const;

private:
    mpi::Ranks& m_ranks;
    const Progress& m_progress;
    Interval m_own;
    SourcePtr m_a; ///< With those rows.
    SourcePtr m_b;
};

} // namespace spamm
