#pragma once

#include "compute/device/device.h"

#include <vector>

namespace spamm::mpi {

/// Some tiles of a matrix, in any order and wherever they lie. Copies share the entries.
struct TileList {
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp64;
    std::vector<PlacedTile> tiles = {};
    std::vector<std::shared_ptr<const void>> owners = {};

    void add(const TileList& more);

    template <typename IsKept>
    TileList where(const IsKept& isKept) const
    {
        TileList kept{tile, precision, {}, owners};
        kept.tiles.reserve(std::ranges::count_if(tiles, isKept));
        std::ranges::copy_if(tiles, std::back_inserter(kept.tiles), isKept);
        return kept;
    }
};

/// The tile rows or columns of the whole that a rank's part of a matrix has, in their order. So what a rank computes
/// costs nothing for the rows that it never meets.
class Numbering {
public:
    /// Consecutive rows or columns, which start with a tile.
    Numbering(const Interval& elements, TileSize tile);

    static Numbering ofColumns(std::initializer_list<const TileList*> lists);

    /// With the whole panel around each column. A device sums a product panel by panel, so as its inner dimension this
    /// gives the bits that the whole matrix does.
    static Numbering ofPanels(const TileList& list);

    /// In rows or columns. No device takes a matrix without any, so it is at least one.
    Index side() const { return std::max<Index>(m_side, 1); }

    /// Those of ofColumns().
    std::span<const std::int32_t> listed() const { return m_listed; }

    /// Negative for a tile that it lacks.
    Index placeOf(Index tile) const;
    std::int32_t tileAt(Index place) const;

private:
    /// Of the columns that have a tile, in whole groups of so many.
    Numbering(std::initializer_list<const TileList*> lists, Index group);

    Interval m_run;
    std::vector<std::int32_t> m_listed;
    std::vector<std::int32_t> m_places; ///< Of each tile up to the last one listed, or −1.
    Index m_side = 0;
};

/// The rows and the columns of such a part.
struct Frame {
    Numbering rows;
    Numbering cols;
    Index height = rows.side();
    Index width = cols.side();

    /// Filled up with zeros, since devices add only square matrices.
    static Frame square(const Numbering& rows, const Numbering& cols);

    /// Of those of the tiles that lie within the frame.
    TileTable arranged(const TileList& list) const;
    std::unique_ptr<DeviceMatrix> matrixOf(const Device& device, const TileList& list) const
    {
        return device.matrixOf(arranged(list));
    }

    /// The matrix must outlive the list, unless it is given as the owner.
    TileList tilesOf(const Device& device, const DeviceMatrix& matrix,
                     const std::shared_ptr<const void>& owner = {}) const;
    TileList takeTiles(const Device& device, DeviceResult& result) const;
};

} // namespace spamm::mpi
