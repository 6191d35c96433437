#pragma once

#include "compute/core/progress.h"
#include "compute/sources/compressed_rows.h"
#include "compute/sources/matrix_source.h"

#include <cstdint>
#include <span>
#include <vector>

namespace spamm {

/// Holds each non-zero entry once. Memory grows with those and the rows, never with rows × columns.
class SparseSource final : public MatrixSource {
public:
    /// The entries are as tidy() leaves them.
    SparseSource(std::string name, SparseGrid<double> entries, const Progress& progress = {});

    /// The entries lie within the matrix, and are taken as compressed() takes them.
    SparseSource(const std::string& name, Index rows, Index cols, std::span<const SparseEntry> entries,
                 Symmetry symmetry = Symmetry::General, const Progress& progress = {});

    void read(const Block& block, double* out, Index stride) const override;

    /// Exactly those that hold an entry, in every precision.
    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override;

    bool isSparse() const override { return true; }

    const SparseGrid<double>& entries() const { return m_entries; }

private:
    SparseGrid<double> m_entries;

    /// For each row of the smallest tiles, those that hold an entry, ascending.
    std::vector<std::vector<std::int32_t>> m_occupied;
};

} // namespace spamm
