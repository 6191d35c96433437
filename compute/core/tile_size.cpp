#include "compute/core/tile_size.h"

#include "compute/core/errors.h"

#include <fmt/format.h>

namespace spamm {

TileSize tileSizeOf(Index edge)
{
    for (const TileSize tile : allTileSizes) {
        if (edgeOf(tile) == edge) {
            return tile;
        }
    }
    throw InputError(fmt::format("the tile size must be 16, 32, 64 or 128, not {}", edge));
}

} // namespace spamm
