#pragma once

#include "compute/core/index.h"

namespace spamm {

/// How many tiles of a matrix have much of their squared norm in one row, one column or a few entries.
struct UnevenTiles {
    int inside = 0;
    int atEdges = 0; ///< Those that an edge of the matrix cuts off.

    bool operator==(const UnevenTiles&) const = default;
};

} // namespace spamm
