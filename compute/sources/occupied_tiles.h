#pragma once

#include "compute/sources/matrix_source.h"

namespace spamm {

/// The tiles, of any size, in which compressed rows have an entry.
class OccupiedTiles {
public:
    OccupiedTiles(const CsrView& pattern, const Progress& progress);

    /// As MatrixSource::occupiedTiles().
    std::vector<Interval> inRow(Index tileRow, TileSize tile) const;

private:
    std::vector<std::vector<std::int32_t>> m_occupied; ///< For each row of the smallest tiles, ascending.
};

} // namespace spamm
