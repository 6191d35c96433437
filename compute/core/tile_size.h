#pragma once

#include "compute/core/index.h"

#include <array>

namespace spamm {

enum class TileSize { T16 = 16, T32 = 32, T64 = 64, T128 = 128 };

inline constexpr std::array allTileSizes{TileSize::T16, TileSize::T32, TileSize::T64, TileSize::T128};

constexpr Index edgeOf(TileSize tile)
{
    return static_cast<Index>(tile);
}

/// Tiles along a side of this many elements; the last may be partly padding.
constexpr Index tilesAlong(Index elements, TileSize tile)
{
    return ceilDiv(elements, edgeOf(tile));
}

/// Throws InputError for an edge other than 16, 32, 64 or 128.
TileSize tileSizeOf(Index edge);

} // namespace spamm
