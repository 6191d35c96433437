#pragma once

#include "compute/core/tile_size.h"

#include <span>
#include <vector>

namespace spamm::mpi {

/// Which tile rows of a square matrix each rank holds. They are consecutive, since a good order has neighbours in space
/// next to each other.
class RowBands {
public:
    /// With nearly equal numbers of tile rows.
    RowBands(Index rows, TileSize tile, int ranks);

    /// With nearly equal sums of the loads, of which there is one for each tile row. They are these bands again where
    /// moving the rows would gain next to nothing.
    RowBands dealtFor(std::span<const double> loads) const;

    Index rows() const { return m_rows; }
    TileSize tile() const { return m_tile; }
    int ranks() const { return static_cast<int>(m_starts.size()) - 1; }

    Interval tileRowsOf(int rank) const { return {m_starts[rank], m_starts[rank + 1] - m_starts[rank]}; }
    Interval rowsOf(int rank) const;
    int ownerOf(Index tileRow) const;
    int ownerOfRow(Index row) const { return ownerOf(row / edgeOf(m_tile)); }

    /// The sum of each rank's loads.
    std::vector<double> sharesOf(std::span<const double> loads) const;

    /// Tile (i, j) of a symmetric product, or else its mirror image, is computed by the owner of its row. Two ranks
    /// take half of the tiles between them each, whichever comes first in the order.
    enum class Duty { Never, InOddPanels, Always };
    Duty dutyOf(int rank, Index tileCol) const;
    bool isInOddPanel(Index tileRow) const;

    bool operator==(const RowBands&) const = default;

private:
    Index m_rows;
    TileSize m_tile;
    std::vector<Index> m_starts; ///< In tiles, with the end.
};

} // namespace spamm::mpi
