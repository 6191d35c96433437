#include "compute/mpi/tile_list.h"

namespace spamm::mpi {

void TileList::add(const TileList& more)
{
    tiles.insert(tiles.end(), more.tiles.begin(), more.tiles.end());
    owners.insert(owners.end(), more.owners.begin(), more.owners.end());
}

Numbering::Numbering(const Interval& elements, TileSize tile)
    : m_run{elements.first / edgeOf(tile), tilesAlong(elements.count, tile)}, m_side(elements.count)
{
}

Numbering::Numbering(std::initializer_list<const TileList*> lists, Index group)
{
    std::vector<std::uint8_t> hasTile;
    for (const TileList* list : lists) {
        for (const PlacedTile& tile : list->tiles) {
            if (tile.col >= std::ssize(hasTile)) {
                hasTile.resize(roundUp(tile.col + 1, group));
            }
            hasTile[tile.col] = 1;
        }
    }
    m_places.assign(hasTile.size(), -1);
    for (Index first = 0; first < std::ssize(hasTile); first += group) {
        const bool isListed = std::ranges::max(std::span(hasTile).subspan(first, group)) != 0;
        for (Index col = first; isListed && col < first + group; ++col) {
            m_places[col] = static_cast<std::int32_t>(m_listed.size());
            m_listed.push_back(static_cast<std::int32_t>(col));
        }
    }
    m_side = std::ssize(m_listed) * edgeOf((*lists.begin())->tile);
}

Numbering Numbering::ofColumns(std::initializer_list<const TileList*> lists)
{
    return {lists, 1};
}

Numbering Numbering::ofPanels(const TileList& list)
{
    return Numbering({&list}, panelUnit / edgeOf(list.tile));
}

Index Numbering::placeOf(Index tile) const
{
    if (m_run.contains(tile)) {
        return tile - m_run.first;
    }
    return tile < std::ssize(m_places) ? m_places[tile] : -1;
}

std::int32_t Numbering::tileAt(Index place) const
{
    return m_listed.empty() ? static_cast<std::int32_t>(m_run.first + place) : m_listed[place];
}

Frame Frame::square(const Numbering& rows, const Numbering& cols)
{
    const Index side = std::max(rows.side(), cols.side());
    return {rows, cols, side, side};
}

TileTable Frame::arranged(const TileList& list) const
{
    const auto forEachWithin = [&](const auto& visit) {
        for (const PlacedTile& tile : list.tiles) {
            const Index row = rows.placeOf(tile.row);
            if (const Index col = row < 0 ? -1 : cols.placeOf(tile.col); col >= 0) {
                visit(tile, row, static_cast<std::int32_t>(col));
            }
        }
    };
    std::vector<Index> lengths(tilesAlong(height, list.tile));
    forEachWithin([&](const PlacedTile&, Index row, std::int32_t) { ++lengths[row]; });
    TileTable tiles{{height, width, list.tile, list.precision},
                    {lengths, tilesAlong(width, list.tile)},
                    {},
                    std::make_shared<const decltype(list.owners)>(list.owners)};
    SparseGrid<double>& norms = tiles.norms;
    tiles.entries.resize(norms.count());
    std::vector<Index> next(norms.starts().begin(), norms.starts().end());
    forEachWithin([&](const PlacedTile& tile, Index row, std::int32_t col) {
        const Index cell = next[row]++;
        norms.columns()[cell] = col;
        norms.values()[cell] = tile.norm;
        tiles.entries[cell] = tile.entries;
    });
    norms.forEachRow([&](Index row) {
        if (std::ranges::is_sorted(norms.columnsOf(row))) {
            return;
        }
        const Index first = norms.starts()[row];
        std::vector<PlacedTile> ofRow;
        ofRow.reserve(lengths[row]);
        for (Index cell = first; cell < next[row]; ++cell) {
            ofRow.push_back({0, norms.columns()[cell], norms.values()[cell], tiles.entries[cell]});
        }
        // It comes in a few sorted runs, which suits merging.
        std::ranges::stable_sort(ofRow, {}, &PlacedTile::col);
        for (Index cell = first; const PlacedTile& tile : ofRow) {
            norms.columns()[cell] = tile.col;
            norms.values()[cell] = tile.norm;
            tiles.entries[cell++] = tile.entries;
        }
    });
    return tiles;
}

TileList Frame::tilesOf(const Device& device, const DeviceMatrix& matrix,
                        const std::shared_ptr<const void>& owner) const
{
    const TileTable tiles = device.tableOf(matrix);
    const SparseGrid<double>& norms = tiles.norms;
    TileList list{tiles.layout.tile, tiles.layout.precision, {}, {tiles.owner ? tiles.owner : owner}};
    list.tiles.reserve(norms.count());
    for (Index row = 0; row < norms.rows(); ++row) {
        for (Index cell = norms.starts()[row]; cell < norms.starts()[row + 1]; ++cell) {
            if (const double norm = norms.values()[cell]; norm != 0.0) {
                list.tiles.push_back({rows.tileAt(row), cols.tileAt(norms.columns()[cell]), norm, tiles.entries[cell]});
            }
        }
    }
    return list;
}

TileList Frame::takeTiles(const Device& device, DeviceResult& result) const
{
    const std::shared_ptr<const DeviceMatrix> matrix = std::move(result.matrix);
    return tilesOf(device, *matrix, matrix);
}

} // namespace spamm::mpi
