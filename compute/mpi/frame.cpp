#include "compute/mpi/frame.h"

#include <bit>

namespace spamm::mpi {
namespace {

std::vector<std::uint8_t> columnsWithTiles(const TileList& list, Index leastCount)
{
    std::vector<std::uint8_t> hasTile(leastCount);
    list.forEachTile([&](const PlacedTile& tile) {
        if (tile.col >= std::ssize(hasTile)) {
            hasTile.resize(tile.col + 1);
        }
        hasTile[tile.col] = 1;
    });
    return hasTile;
}

} // namespace

Numbering::Numbering(const Interval& elements, TileSize tile)
    : m_tile(tile), m_run{elements.first / edgeOf(tile), tilesAlong(elements.count, tile)}, m_side(elements.count)
{
}

Numbering::Numbering(std::vector<std::uint8_t> marks, Index group, TileSize tile) : m_tile(tile)
{
    marks.resize(roundUp(std::ssize(marks), group));
    m_places.assign(marks.size(), -1);
    for (Index first = 0; first < std::ssize(marks); first += group) {
        const bool isListed = std::ranges::max(std::span(marks).subspan(first, group)) != 0;
        for (Index col = first; isListed && col < first + group; ++col) {
            m_places[col] = static_cast<std::int32_t>(m_listed.size());
            m_listed.push_back(static_cast<std::int32_t>(col));
        }
    }
    m_side = std::ssize(m_listed) * edgeOf(tile);
}

Numbering Numbering::ofColumns(const TileList& list)
{
    return {columnsWithTiles(list, 0), 1, list.tile};
}

Numbering Numbering::ofPanels(const TileList& list, const Interval& tiles)
{
    std::vector<std::uint8_t> marks = columnsWithTiles(list, tiles.end());
    std::fill_n(marks.begin() + tiles.first, tiles.count, 1);
    return {std::move(marks), panelUnit / edgeOf(list.tile), list.tile};
}

Numbering Numbering::where(const Filter& isKept) const
{
    std::vector<std::uint8_t> marks(m_places.size());
    for (const std::int32_t tile : m_listed) {
        marks[tile] = isKept(tile) ? 1 : 0;
    }
    return {std::move(marks), 1, m_tile};
}

Frame Frame::square(const Numbering& rows, const Numbering& cols)
{
    // In few sizes, since a device reuses the memory of a result only for one of the same size.
    const auto side = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(std::max(rows.side(), cols.side()))));
    return {rows, cols, side, side};
}

TileTable Frame::arranged(const TileList& list, const Numbering::Filter& takesRow) const
{
    const auto forTilesAt = [&](Index place, const auto& visit) {
        if (const Index row = rows.tileAt(place); !takesRow || takesRow(row)) {
            list.forTilesOf(row, [&](PlacedTile tile) {
                if (tile.col = static_cast<std::int32_t>(cols.placeOf(tile.col)); tile.col >= 0) {
                    visit(tile);
                }
            });
        }
    };
    constexpr Index rowsPerTask = 64;
    const auto forEachRun = [&](const auto& visit) {
        parallelFor(ceilDiv(rows.tiles(), rowsPerTask),
                    [&](Index task) { visit(task * rowsPerTask, std::min(rows.tiles(), (task + 1) * rowsPerTask)); });
    };
    std::vector<Index> lengths(tilesAlong(height, list.tile));
    forEachRun([&](Index first, Index end) {
        for (Index place = first; place < end; ++place) {
            Index length = 0;
            forTilesAt(place, [&](const PlacedTile&) { ++length; });
            lengths[place] = length;
        }
    });
    TileTable table{{height, width, list.tile, list.precision},
                    {lengths, tilesAlong(width, list.tile)},
                    {},
                    std::make_shared<const TileList>(list)};
    table.entries.resize(table.norms.count());
    forEachRun([&](Index first, Index end) {
        UnfilledVector<PlacedTile> ofRow;
        for (Index place = first; place < end; ++place) {
            ofRow.resize(lengths[place]);
            PlacedTile* next = ofRow.data();
            forTilesAt(place, [&](const PlacedTile& tile) { *next++ = tile; });
            fillRow(table, place, ofRow);
        }
    });
    return table;
}

TileList Frame::tilesOf(const Device& device, const DeviceMatrix& matrix, std::shared_ptr<const void> owner) const
{
    TileTable table = device.tableOf(matrix);
    TileList list{table.layout.tile, table.layout.precision};
    if (std::ranges::any_of(table.norms.values(), [](double norm) { return norm != 0.0; })) {
        table.norms.forEachRow([&](Index row) {
            for (std::int32_t& col : table.norms.columnsOf(row)) {
                // A device may list cells of zeros beyond the frame's columns.
                col = col < cols.tiles() ? cols.tileAt(col) : col;
            }
        });
        table.owner = table.owner ? table.owner : std::move(owner);
        list.parts = {std::make_shared<const TileList::Part>(rows.tileAt(0), std::move(table))};
    }
    return list;
}

TileList Frame::takeTiles(const DevicePtr& device, DeviceResult& result) const
{
    const std::shared_ptr<DeviceMatrix> matrix(
        result.matrix.release(), [device](DeviceMatrix* done) { device->retire(std::unique_ptr<DeviceMatrix>(done)); });
    return tilesOf(*device, *matrix, matrix);
}

} // namespace spamm::mpi
