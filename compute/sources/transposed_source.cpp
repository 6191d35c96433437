#include "compute/sources/transposed_source.h"

#include "compute/sources/sparse_source.h"

#include <map>
#include <mutex>

namespace spamm {
namespace {

class TransposedView final : public MatrixSource {
public:
    TransposedView(std::string name, SourcePtr source)
        : MatrixSource(std::move(name), source->cols(), source->rows()), m_source(std::move(source))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        // So many rows of the source at a time stay in the cache while they are turned.
        constexpr Index rowsAtOnce = 64;
        std::vector<double> entries(std::min(rowsAtOnce, block.cols) * block.rows);
        for (Index first = 0; first < block.cols; first += rowsAtOnce) {
            const Index count = std::min(rowsAtOnce, block.cols - first);
            m_source->read({block.col + first, block.row, count, block.rows}, entries.data(), block.rows);
            for (Index row = 0; row < block.rows; ++row) {
                for (Index col = 0; col < count; ++col) {
                    out[row * stride + first + col] = entries[col * block.rows + row];
                }
            }
        }
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override
    {
        const std::scoped_lock lock(m_mutex);
        std::vector<std::vector<Interval>>& runs = m_runs[{tile, precision}];
        if (runs.empty()) {
            runs.resize(tilesAlong(rows(), tile));
            for (Index col = 0; col < tilesAlong(cols(), tile); ++col) {
                for (const Interval& run : m_source->occupiedTiles(col, tile, precision)) {
                    for (Index row = run.first; row < run.end(); ++row) {
                        addTile(runs[row], col);
                    }
                }
            }
        }
        return runs[tileRow];
    }

    Index entriesLeftOut(TileSize tile, Precision precision) const override
    {
        return m_source->entriesLeftOut(tile, precision);
    }

private:
    SourcePtr m_source;
    mutable std::mutex m_mutex;
    mutable std::map<std::pair<TileSize, Precision>, std::vector<std::vector<Interval>>> m_runs; ///< Of each tile row.
};

} // namespace

SourcePtr transposed(const SourcePtr& source, const Progress& progress)
{
    std::string name = "the transpose of " + source->name();
    if (source->isSparse()) {
        return std::make_shared<const SparseSource>(std::move(name), transposed(source->nonzeros(0.0, progress)),
                                                    progress);
    }
    return std::make_shared<const TransposedView>(std::move(name), source);
}

} // namespace spamm
