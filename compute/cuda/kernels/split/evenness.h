#pragma once

#include "compute/core/index.h"

namespace spamm::cuda {

/// How many tiles of a matrix have much of their squared norm in one row, one column or a few entries.
struct UnevenTiles {
    int inside = 0;
    int atEdges = 0; ///< Those that an edge of the matrix cuts off.

    bool operator==(const UnevenTiles&) const = default;
};

/// How fit the tiles of A and B are for the split product.
enum class Evenness { Throughout, Mostly, Little };

/// An uneven tile can spoil a whole row or column of C's tiles, so only `few` may be. Those at the edges are not
/// counted: they spoil the edges of C, and are too narrow to matter elsewhere.
SPAMM_HOST_DEVICE constexpr Evenness evennessOf(const UnevenTiles& a, const UnevenTiles& b, Index few)
{
    if (a.inside > few || b.inside > few) {
        return Evenness::Little;
    }
    return a.inside + a.atEdges + b.inside + b.atEdges > 0 ? Evenness::Mostly : Evenness::Throughout;
}

/// What the host has assumed of tiles that the GPU is still to count. If that was wrong, no job is started.
struct Premise {
    const UnevenTiles* ofA = nullptr; ///< Null if nothing is assumed.
    const UnevenTiles* ofB = nullptr;
    Index few = 0;
    Evenness assumed = Evenness::Little;

    SPAMM_HOST_DEVICE bool holdsFor(const UnevenTiles& a, const UnevenTiles& b) const
    {
        return evennessOf(a, b, few) == assumed;
    }
};

} // namespace spamm::cuda
