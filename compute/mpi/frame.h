#pragma once

#include "compute/device/device.h"
#include "compute/mpi/tile_list.h"

namespace spamm::mpi {

/// The tile rows or columns of the whole that a rank's part of a matrix has, in their order. So what a rank computes
/// costs nothing for the rows that it never meets.
class Numbering {
public:
    using Filter = std::function<bool(Index tile)>;

    /// Consecutive rows or columns, which start with a tile.
    Numbering(const Interval& elements, TileSize tile);

    /// The columns that have a tile.
    static Numbering ofColumns(const TileList& list);

    /// Those and some consecutive tiles, with the whole panel around each. A device sums a product panel by panel, so
    /// as its inner dimension this gives the bits that the whole matrix does.
    static Numbering ofPanels(const TileList& list, const Interval& tiles);

    /// Of listed ones.
    Numbering where(const Filter& isKept) const;

    /// In rows or columns. No device takes a matrix without any, so it is at least one.
    Index side() const { return std::max<Index>(m_side, 1); }

    Index tiles() const { return m_run.count + std::ssize(m_listed); }

    /// Negative for a tile that it lacks.
    Index placeOf(Index tile) const
    {
        if (m_run.contains(tile)) {
            return tile - m_run.first;
        }
        return tile < std::ssize(m_places) ? m_places[tile] : -1;
    }

    std::int32_t tileAt(Index place) const
    {
        return m_listed.empty() ? static_cast<std::int32_t>(m_run.first + place) : m_listed[place];
    }

private:
    /// Those that are marked, in whole groups of so many.
    Numbering(std::vector<std::uint8_t> marks, Index group, TileSize tile);

    TileSize m_tile;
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

    /// Of those of the tiles that lie within the frame, and in the rows that the filter takes, if there is one.
    TileTable arranged(const TileList& list, const Numbering::Filter& takesRow = {}) const;
    std::unique_ptr<DeviceMatrix> matrixOf(const Device& device, const TileList& list,
                                           const Numbering::Filter& takesRow = {}) const
    {
        return device.matrixOf(arranged(list, takesRow));
    }

    /// For consecutive rows. The matrix must outlive the list, unless it is given as the owner.
    TileList tilesOf(const Device& device, const DeviceMatrix& matrix, std::shared_ptr<const void> owner = {}) const;

    /// The device gets the matrix back when the list is done with it.
    TileList takeTiles(const DevicePtr& device, DeviceResult& result) const;
};

} // namespace spamm::mpi
