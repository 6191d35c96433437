#pragma once

#include "compute/core/grid.h"
#include "compute/sources/matrix_source.h"

namespace spamm {

/// The tiles, of any size, in which a matrix may have an entry.
class OccupiedTiles {
public:
    OccupiedTiles(const CsrView& pattern, const Progress& progress);

    /// From a mark for each block of a matrix with so many columns.
    OccupiedTiles(const Grid<std::uint8_t>& isOccupied, TileSize block, Index cols);

    /// As MatrixSource::occupiedTiles().
    std::vector<Interval> inRow(Index tileRow, TileSize tile) const;

private:
    Index m_cols;
    Index m_blockEdge;
    std::vector<std::vector<std::int32_t>> m_occupied; ///< For each row of blocks, ascending.
};

} // namespace spamm
