#pragma once

#include "compute/core/progress.h"
#include "compute/sources/compressed_rows.h"
#include "compute/sources/matrix_source.h"
#include "compute/sources/occupied_tiles.h"

#include <cstdint>
#include <span>
#include <vector>

namespace spamm {

/// Holds each entry once. Memory grows with those and the rows, never with rows × columns.
class SparseSource : public MatrixSource {
public:
    /// The entries are as tidy() leaves them.
    SparseSource(std::string name, SparseGrid<double> entries, const Progress& progress = {});

    /// The same, for arrays that stay where they lie.
    SparseSource(std::string name, const CsrView& entries, std::shared_ptr<const void> owner, const Progress& progress);

    /// The entries lie within the matrix, and are taken as compressed() takes them.
    SparseSource(const std::string& name, Index rows, Index cols, std::span<const SparseEntry> entries,
                 Symmetry symmetry = Symmetry::General, const Progress& progress = {});

    void read(const Block& block, double* out, Index stride) const override;

    /// Exactly those that hold an entry, in every precision.
    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override;

    bool isSparse() const override { return true; }
    bool visitStoredRows(const Interval& rows, const RowVisitor& visit) const override;

    const CsrView& entries() const { return m_entries; }

private:
    SparseSource(std::string name, const std::shared_ptr<const SparseGrid<double>>& entries, const Progress& progress);

    std::shared_ptr<const void> m_owner;
    CsrView m_entries;
    OccupiedTiles m_occupied;
};

/// A result on a caller's pattern. Its copies keep every place of that, even where the value is zero.
class PatternSource final : public SparseSource {
public:
    using SparseSource::SparseSource;

    SparseGrid<double> nonzeros(double least, const Progress& progress) const override;
    Index countNonzeros() const override { return entries().count(); }
};

SparseGrid<double> diagonalGrid(std::span<const double> entries);

/// With values that are still to be filled in. Throws MemoryError.
SparseGrid<double> gridLike(const CsrView& pattern);

/// The source itself, or a copy of the non-zero entries of one that lies on a GPU.
SourcePtr onHost(const SourcePtr& source, const Progress& progress);

} // namespace spamm
