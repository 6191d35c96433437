#pragma once

#include "compute/device/problem.h"

#include <algorithm>
#include <vector>

namespace spamm {

/// Some tile rows of a matrix, ascending, one below the other. A ragged last row stays last, so tiles keep their shape.
/// It is meant to be loaded by its rows of a known map, and does not say which tiles are occupied.
class TileRowsSource final : public MatrixSource {
public:
    TileRowsSource(SourcePtr whole, std::vector<Index> tileRows, TileSize tile)
        : MatrixSource(whole->name(), heightOf(*whole, tileRows, edgeOf(tile)), whole->cols()),
          m_whole(std::move(whole)),
          m_tileRows(std::move(tileRows)),
          m_edge(edgeOf(tile))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        forEachTileRow(block, m_edge, [&](const Block& piece) {
            m_whole->read(inWhole(piece), out + (piece.row - block.row) * stride, stride);
        });
    }

    /// Visits the pieces of a block that each lie in one tile row.
    template <typename Visit>
    static void forEachTileRow(const Block& block, Index edge, const Visit& visit)
    {
        const Index end = block.row + block.rows;
        for (Index row = block.row; row < end; row = roundUp(row + 1, edge)) {
            visit(Block{row, block.col, std::min(end, roundUp(row + 1, edge)) - row, block.cols});
        }
    }

private:
    static Index heightOf(const MatrixSource& whole, const std::vector<Index>& tileRows, Index edge)
    {
        return (std::ssize(tileRows) - 1) * edge + std::min(edge, whole.rows() - tileRows.back() * edge);
    }

    Block inWhole(Block piece) const
    {
        piece.row = m_tileRows[piece.row / m_edge] * m_edge + piece.row % m_edge;
        return piece;
    }

    SourcePtr m_whole;
    std::vector<Index> m_tileRows;
    Index m_edge;
};

} // namespace spamm
