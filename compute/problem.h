#pragma once

#include "compute/core/grid.h"
#include "compute/core/precision.h"
#include "compute/core/tile_size.h"
#include "compute/source/matrix_source.h"

#include <memory>
#include <optional>

namespace spamm {

/// What is multiplied, and how finely. `a` and `b` may be the same source.
struct Problem {
    SourcePtr a;
    SourcePtr b;
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;
    Index rowsElsewhere = 0; ///< Rows that `a` lacks because other devices multiply them.

    Shape shape() const { return {a->rows(), a->cols(), b->cols()}; }

    /// The shape counted in tiles.
    Shape tiles() const
    {
        return {tilesAlong(a->rows(), tile), tilesAlong(a->cols(), tile), tilesAlong(b->cols(), tile)};
    }
};

/// What one pass over a matrix finds.
struct NormMap {
    Grid<double> norms;        ///< tileNormOf() each tile of the rounded matrix.
    double largestEntry = 0.0; ///< In magnitude, before rounding.
    Index flushedEntries = 0;  ///< Non-zero entries that the precision rounds to zero.

    /// The largest share that one row, one column, or a row of typical entries has of its tile's squared norm.
    /// The GPU finds it in fp32, to choose a kernel.
    std::optional<double> concentration = std::nullopt;
};

/// Both point to one map where B is A.
struct NormMaps {
    std::shared_ptr<const NormMap> a;
    std::shared_ptr<const NormMap> b;
};

} // namespace spamm
