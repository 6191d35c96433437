#pragma once

#include "compute/core/grid.h"
#include "compute/core/index.h"
#include "compute/core/precision.h"
#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"
#include "compute/core/tile_size.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace spamm {

using RowVisitor = std::function<void(Index row, const SparseLine<double>& entries)>;

/// A matrix that hands out blocks on demand, so that it need not exist as a dense array.
/// Sources are immutable, hold finite values only, and may be read from many threads at once.
class MatrixSource {
public:
    virtual ~MatrixSource() = default;

    /// The file or generator that it came from, for messages and captions.
    const std::string& name() const { return m_name; }
    Index rows() const { return m_rows; }
    Index cols() const { return m_cols; }

    /// Writes entry (block.row + r, block.col + c) to out[r * stride + c]. The block lies within the matrix.
    virtual void read(const Block& block, double* out, Index stride) const = 0;

    /// The tiles of one tile row that are worth reading, in ascending runs that do not overlap. Every entry of the
    /// other tiles rounds to zero in the precision.
    virtual std::vector<Interval> occupiedTiles(Index /*tileRow*/, TileSize tile, Precision /*precision*/) const
    {
        return {{0, tilesAlong(cols(), tile)}};
    }

    /// How many non-zero entries lie outside the occupied tiles.
    virtual Index entriesLeftOut(TileSize /*tile*/, Precision /*precision*/) const { return 0; }

    /// Whether it keeps only some of its entries, so that files and copies should stay sparse too.
    virtual bool isSparse() const { return false; }

    /// Visits these rows in order, stored zeros too, if it holds its entries by rows.
    virtual bool visitStoredRows(const Interval& /*rows*/, const RowVisitor& /*visit*/) const { return false; }

    /// Whether it computes its entries, which a GPU then does itself.
    virtual bool isFormula() const { return false; }

    /// The GPU on which its entries lie. Each read is then a round trip, so it pays only for large blocks.
    virtual std::optional<int> gpu() const { return std::nullopt; }

    /// A copy of the entries that are neither zero nor of a magnitude below `least`. Throws MemoryError.
    virtual SparseGrid<double> nonzeros(double least, const Progress& progress) const;

    /// Of nonzeros(0).
    virtual Index countNonzeros() const;

protected:
    MatrixSource(std::string name, Index rows, Index cols) : m_name(std::move(name)), m_rows(rows), m_cols(cols) {}

private:
    std::string m_name;
    Index m_rows;
    Index m_cols;
};

using SourcePtr = std::shared_ptr<const MatrixSource>;

/// Adds a tile to runs that are built from left to right. It may repeat the last one.
inline void addTile(std::vector<Interval>& runs, Index tile)
{
    if (runs.empty() || tile > runs.back().end()) {
        runs.push_back({tile, 1});
    } else {
        runs.back().count = tile + 1 - runs.back().first;
    }
}

inline Grid<double> readAll(const MatrixSource& source)
{
    Grid<double> entries(source.rows(), source.cols());
    source.read({0, 0, source.rows(), source.cols()}, entries.cells().data(), source.cols());
    return entries;
}

} // namespace spamm
