#include "compute/matrix/team/dealt_rows_source.h"

#include "compute/sources/tile_rows_source.h"

#include <algorithm>

namespace spamm {
namespace {

class JoinedRows final : public MatrixSource {
public:
    JoinedRows(std::vector<DealtRows> parts, Index rows, TileSize tile)
        : MatrixSource(parts.front().source->name(), rows, parts.front().source->cols()),
          m_parts(std::move(parts)),
          m_edge(edgeOf(tile)),
          m_places(tilesAlong(rows, tile))
    {
        for (const DealtRows& part : m_parts) {
            for (Index own = 0; own < std::ssize(part.tileRows); ++own) {
                m_places[part.tileRows[own]] = {part.source.get(), own * m_edge};
            }
        }
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        TileRowsSource::forEachTileRow(block, m_edge, [&](const Block& piece) {
            const auto [source, row] = placeOf(piece.row);
            source->read({row, piece.col, piece.rows, piece.cols}, out + (piece.row - block.row) * stride, stride);
        });
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override
    {
        const Index edge = edgeOf(tile);
        std::vector<Interval> ofPieces;
        const Block whole{tileRow * edge, 0, std::min(edge, rows() - tileRow * edge), cols()};
        TileRowsSource::forEachTileRow(whole, m_edge, [&](const Block& piece) {
            const auto [source, row] = placeOf(piece.row);
            std::ranges::copy(source->occupiedTiles(row / edge, tile, precision), std::back_inserter(ofPieces));
        });
        std::ranges::sort(ofPieces, {}, &Interval::first);
        std::vector<Interval> runs;
        for (const Interval& run : ofPieces) {
            for (Index col = std::max(run.first, runs.empty() ? 0 : runs.back().end()); col < run.end(); ++col) {
                addTile(runs, col);
            }
        }
        return runs;
    }

    bool isSparse() const override { return true; }

private:
    struct Place {
        const MatrixSource* source = nullptr;
        Index row = 0;
    };

    Place placeOf(Index row) const
    {
        return {m_places[row / m_edge].source, m_places[row / m_edge].row + row % m_edge};
    }

    std::vector<DealtRows> m_parts;
    Index m_edge;
    std::vector<Place> m_places; ///< Of the first row of each tile row.
};

} // namespace

SourcePtr joinedRows(std::vector<DealtRows> parts, Index rows, TileSize tile)
{
    return parts.size() == 1 ? parts.front().source : std::make_shared<const JoinedRows>(std::move(parts), rows, tile);
}

} // namespace spamm
