#pragma once

#include "compute/core/precision.h"
#include "compute/core/sparse_grid.h"
#include "compute/core/tile_size.h"
#include "compute/sources/matrix_source.h"

#include <any>
#include <memory>

namespace spamm {

/// What is multiplied, and how finely. `a` and `b` may be the same source.
struct Problem {
    SourcePtr a;
    SourcePtr b;
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;

    /// B is A and symmetric, so one triangle of the square is computed and mirrored.
    bool symmetric = false;

    Shape shape() const { return {a->rows(), a->cols(), b->cols()}; }

    /// The shape counted in tiles.
    Shape tiles() const
    {
        return {tilesAlong(a->rows(), tile), tilesAlong(a->cols(), tile), tilesAlong(b->cols(), tile)};
    }
};

/// What one pass over a matrix finds.
struct NormMap {
    SparseGrid<double> norms;  ///< tileNormOf() each tile of the rounded matrix, where that is not zero.
    double largestEntry = 0.0; ///< In magnitude, before rounding.
    Index flushedEntries = 0;  ///< Non-zero entries that the precision rounds to zero.

    std::any deviceNotes = {}; ///< What else the device has found in that pass, for its own use in loading.

    /// The map of a part of the matrix. It keeps the figures of the whole, so that every part is rounded alike.
    NormMap with(SparseGrid<double> part) const { return {std::move(part), largestEntry, flushedEntries, deviceNotes}; }
};

/// Both point to one map where B is A.
struct NormMaps {
    std::shared_ptr<const NormMap> a;
    std::shared_ptr<const NormMap> b;
};

} // namespace spamm
