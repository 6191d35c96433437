#pragma once

#include "compute/sources/matrix_source.h"

#include <vector>

namespace spamm {

/// The result of one device: some tile rows of a product, ascending, one below the other.
struct DealtRows {
    SourcePtr source;
    std::vector<Index> tileRows;
};

/// The sparse matrix that the parts make together. Each of its tile rows is in exactly one of them.
SourcePtr joinedRows(std::vector<DealtRows> parts, Index rows, TileSize tile);

} // namespace spamm
