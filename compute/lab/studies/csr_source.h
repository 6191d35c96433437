#pragma once

#include "compute/core/sparse_grid.h"
#include "compute/device/baselines.h"
#include "compute/sources/tile_pattern.h"

#include <algorithm>

namespace spamm {

/// Lets a device load a sparse library's result. The matrix must outlive it.
class CsrSource final : public MatrixSource {
public:
    explicit CsrSource(const CsrMatrix& matrix)
        : MatrixSource("the sparse product", matrix.rows, matrix.cols), m_matrix(matrix)
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        for (Index row = 0; row < block.rows; ++row, out += stride) {
            std::fill_n(out, block.cols, 0.0);
            const SparseLine<double> part = lineOf(block.row + row).within(block.col, block.cols);
            for (Index at = 0; at < part.size(); ++at) {
                out[part.cols[at] - block.col] = part.values[at];
            }
        }
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const override
    {
        const Index edge = edgeOf(tile);
        std::vector<Index> tiles;
        for (Index row = tileRow * edge; row < std::min(rows(), (tileRow + 1) * edge); ++row) {
            for (const std::int32_t col : lineOf(row).cols) {
                if (tiles.empty() || tiles.back() != col / edge) {
                    tiles.push_back(col / edge);
                }
            }
        }
        return runsOfTiles(std::move(tiles));
    }

    bool isSparse() const override { return true; }

private:
    SparseLine<double> lineOf(Index row) const
    {
        const Index first = m_matrix.rowStarts[row];
        const Index count = m_matrix.rowStarts[row + 1] - first;
        return {std::span(m_matrix.columns).subspan(first, count), std::span(m_matrix.values).subspan(first, count)};
    }

    const CsrMatrix& m_matrix;
};

} // namespace spamm
