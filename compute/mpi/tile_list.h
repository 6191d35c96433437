#pragma once

#include "compute/device/tile_carrier.h"
#include "compute/device/tile_table.h"

#include <vector>

namespace spamm::mpi {

/// Some tiles of a matrix, wherever they lie. It is made of parts, which copies share, so that joining lists costs
/// nothing for each tile. No tile is in two parts.
struct TileList {
    /// Consecutive tile rows. The table has the columns of the whole, and its layout means nothing.
    struct Part {
        Index firstRow = 0;
        TileTable table;
    };

    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp64;
    std::vector<std::shared_ptr<const Part>> parts = {}; ///< None is empty.

    /// From tiles in any order.
    static TileList of(TileSize tile, Precision precision, std::span<const PlacedTile> tiles,
                       std::shared_ptr<const void> owner);

    void add(const TileList& more);
    TileList with(const TileList& more) const;
    TileList where(const std::function<bool(const PlacedTile&)>& isKept) const;

    /// Those that each part has in a tile row, one part after the other.
    template <typename Visit>
    void forTilesOf(Index row, const Visit& visit) const
    {
        for (const std::shared_ptr<const Part>& part : parts) {
            forTilesOf(*part, row, visit);
        }
    }

    template <typename Visit>
    void forEachTile(const Visit& visit) const
    {
        for (const std::shared_ptr<const Part>& part : parts) {
            for (Index row = 0; row < part->table.norms.rows(); ++row) {
                forTilesOf(*part, part->firstRow + row, visit);
            }
        }
    }

    /// In order of their columns.
    template <typename Visit>
    static void forTilesOf(const Part& part, Index row, const Visit& visit)
    {
        const SparseGrid<double>& norms = part.table.norms;
        if (const Index own = row - part.firstRow; own >= 0 && own < norms.rows()) {
            for (Index cell = norms.starts()[own], end = norms.starts()[own + 1]; cell < end; ++cell) {
                if (const double norm = norms.values()[cell]; norm != 0.0) {
                    visit(PlacedTile{static_cast<std::int32_t>(row), norms.columns()[cell], norm,
                                     part.table.entries[cell]});
                }
            }
        }
    }
};

/// Makes a row of the table, which has room for them, of these tiles. It sorts them by their columns.
void fillRow(TileTable& table, Index row, std::span<PlacedTile> tiles);

} // namespace spamm::mpi
