#pragma once

#include "compute/sources/matrix_source.h"

namespace spamm::test {

/// How occupiedTiles() compares with the entries. Survivors are those that the precision does not round to zero.
struct Occupancy {
    Index nonzerosOutside = 0;
    Index survivorsOutside = 0;
    Index tilesWithoutSurvivors = 0; ///< Among the occupied ones.
};

/// Also fails the test unless the runs ascend, do not overlap, and lie within the matrix.
Occupancy occupancyOf(const MatrixSource& source, TileSize tile, Precision precision);

} // namespace spamm::test
