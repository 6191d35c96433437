#pragma once

#include "compute/mpi/ranks.h"
#include "compute/sources/sparse_source.h"

namespace spamm::mpi {

// A *share* of a matrix has the size of the whole, and the entries of only some rows. If several ranks have a row,
// they have the same entries in it.

using OwnerOfRow = std::function<int(Index row)>;

/// The source itself if it stores its rows, and otherwise a copy of its non-zero entries.
std::shared_ptr<const SparseSource> storedRows(const SourcePtr& source, const Progress& progress);

/// Takes these rows of every rank's share to their owners. The grid has just so many rows.
SparseGrid<double> exchangedRows(Ranks& ranks, const CsrView& share, const Interval& rows, const OwnerOfRow& ownerOf);

/// The share of the rows that this rank owns. It is the given one if no row has to move.
std::shared_ptr<const SparseSource> routed(Ranks& ranks, const SourcePtr& share, const OwnerOfRow& ownerOf,
                                           const Progress& progress);

/// Rank 0 calls `use` with the whole matrices, which it reads from the other ranks a few rows at a time.
void withWholeOnFirstRank(Ranks& ranks, std::span<const SourcePtr> shares,
                          const std::function<void(std::span<const SourcePtr>)>& use, const Progress& progress);

} // namespace spamm::mpi
