#include "tests/compute/sources/occupancy.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace spamm::test {
namespace {

enum class Tile { Outside, Empty, Used };

Grid<Tile> occupiedTilesOf(const MatrixSource& source, TileSize tile, Precision precision)
{
    Grid<Tile> tiles(tilesAlong(source.rows(), tile), tilesAlong(source.cols(), tile), Tile::Outside);
    for (Index row = 0; row < tiles.rows(); ++row) {
        for (Index end = 0; const Interval& run : source.occupiedTiles(row, tile, precision)) {
            if (run.first < end || run.count <= 0 || run.end() > tiles.cols()) {
                ADD_FAILURE() << "tile row " << row << " has a run of " << run.count << " from " << run.first;
                return tiles;
            }
            std::ranges::fill(tiles.row(row).subspan(run.first, run.count), Tile::Empty);
            end = run.end();
        }
    }
    return tiles;
}

} // namespace

Occupancy occupancyOf(const MatrixSource& source, TileSize tile, Precision precision)
{
    const Grid<double> entries = readAll(source);
    Grid<Tile> tiles = occupiedTilesOf(source, tile, precision);
    Occupancy found;
    for (Index row = 0; row < entries.rows(); ++row) {
        for (Index col = 0; col < entries.cols(); ++col) {
            Tile& state = tiles(row / edgeOf(tile), col / edgeOf(tile));
            const bool survives = roundedTo(precision, entries(row, col)) != 0.0;
            if (state == Tile::Outside) {
                found.nonzerosOutside += static_cast<Index>(entries(row, col) != 0.0);
                found.survivorsOutside += static_cast<Index>(survives);
            } else if (survives) {
                state = Tile::Used;
            }
        }
    }
    found.tilesWithoutSurvivors = std::ranges::count(tiles.cells(), Tile::Empty);
    return found;
}

} // namespace spamm::test
