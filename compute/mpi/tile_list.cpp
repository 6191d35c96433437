#include "compute/mpi/tile_list.h"

namespace spamm::mpi {

TileList TileList::of(TileSize tile, Precision precision, std::span<const PlacedTile> tiles,
                      std::shared_ptr<const void> owner)
{
    if (tiles.empty()) {
        return {tile, precision};
    }
    const auto [first, last] = std::ranges::minmax(tiles, {}, &PlacedTile::row);
    std::vector<Index> lengths(last.row - first.row + 1);
    for (const PlacedTile& one : tiles) {
        ++lengths[one.row - first.row];
    }
    TileTable table{{}, {lengths, std::numeric_limits<std::int32_t>::max()}, {}, std::move(owner)};
    table.entries.resize(tiles.size());
    const std::span<const Index> starts = table.norms.starts();
    std::vector<Index> next(starts.begin(), starts.end());
    UnfilledVector<PlacedTile> byRows(tiles.size());
    for (const PlacedTile& one : tiles) {
        byRows[next[one.row - first.row]++] = one;
    }
    table.norms.forEachRow(
        [&](Index row) { fillRow(table, row, std::span(byRows).subspan(starts[row], lengths[row])); });
    return {tile, precision, {std::make_shared<const Part>(first.row, std::move(table))}};
}

void TileList::add(const TileList& more)
{
    parts.insert(parts.end(), more.parts.begin(), more.parts.end());
}

TileList TileList::with(const TileList& more) const
{
    TileList both = *this;
    both.add(more);
    return both;
}

TileList TileList::where(const std::function<bool(const PlacedTile&)>& isKept) const
{
    std::vector<PlacedTile> kept;
    forEachTile([&](const PlacedTile& one) {
        if (isKept(one)) {
            kept.push_back(one);
        }
    });
    return of(tile, precision, kept, std::make_shared<const TileList>(*this));
}

void fillRow(TileTable& table, Index row, std::span<PlacedTile> tiles)
{
    // They come in a few sorted runs, which suits merging.
    const auto endOfRun = [&](auto start) {
        return std::ranges::is_sorted_until(start, tiles.end(), {}, &PlacedTile::col);
    };
    for (auto sorted = endOfRun(tiles.begin()); sorted != tiles.end();) {
        const auto end = endOfRun(sorted);
        std::ranges::inplace_merge(tiles.begin(), std::exchange(sorted, end), end, {}, &PlacedTile::col);
    }
    for (Index cell = table.norms.starts()[row]; const PlacedTile& one : tiles) {
        table.norms.columns()[cell] = one.col;
        table.norms.values()[cell] = one.norm;
        table.entries[cell++] = one.entries;
    }
}

} // namespace spamm::mpi
