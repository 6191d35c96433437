#include "compute/device/tile_table.h"

#include "compute/core/memory.h"
#include "compute/sources/tile_pattern.h"

namespace spamm {
namespace {

template <typename Real>
TileTable copiedAs(const DeviceMatrix& matrix)
{
    TileTable tiles{matrix.layout(), matrix.fetchNorms(), {}, nullptr};
    const SparseGrid<double>& norms = tiles.norms;
    const Index edge = edgeOf(tiles.layout.tile);
    requireRoom("a copy of the tiles", norms.count() * edge * edge * Index{sizeof(Real)}, availableHostBytes(), "host");
    const auto copy = std::make_shared<std::vector<Real>>(norms.count() * edge * edge);
    std::vector<double> strip;
    for (Index i = 0, cell = 0; i < norms.rows(); ++i) {
        const std::span<const std::int32_t> cols = norms.row(i).cols;
        for (const Interval& run : runsOfTiles({cols.begin(), cols.end()})) {
            const Index width = run.count * edge;
            strip.assign(edge * width, 0.0);
            matrix.read({i * edge, run.first * edge, std::min(edge, tiles.layout.rows - i * edge),
                         std::min(width, tiles.layout.cols - run.first * edge)},
                        strip.data(), width);
            for (Index left = 0; left < width; left += edge) {
                Real* tile = &(*copy)[cell++ * edge * edge];
                for (Index at = 0; at < edge * edge; ++at) {
                    tile[at] = static_cast<Real>(strip[at / edge * width + left + at % edge]);
                }
                tiles.entries.push_back(reinterpret_cast<const std::byte*>(tile));
            }
        }
    }
    tiles.owner = copy;
    return tiles;
}

class TilesSource final : public MatrixSource {
public:
    explicit TilesSource(TileTable tiles)
        : MatrixSource("the tiles", tiles.layout.rows, tiles.layout.cols), m_tiles(std::move(tiles))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        const Index edge = edgeOf(m_tiles.layout.tile);
        const Index end = block.col + block.cols;
        for (Index row = block.row; row < block.row + block.rows; ++row, out += stride) {
            std::fill_n(out, block.cols, 0.0);
            const SparseLine<double> line =
                m_tiles.norms.row(row / edge).within(block.col / edge, ceilDiv(end, edge) - block.col / edge);
            for (Index at = 0; at < line.size(); ++at) {
                const std::byte* tile = m_tiles.entries[&line.values[at] - m_tiles.norms.values().data()];
                const Index left = line.cols[at] * edge;
                for (Index col = std::max(left, block.col); col < std::min(left + edge, end); ++col) {
                    out[col - block.col] = entryOf(tile, row % edge * edge + col - left);
                }
            }
        }
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const override
    {
        return tilesUnder(m_tiles.norms, m_tiles.layout.tile, cols(), tileRow, tile);
    }

    bool isSparse() const override { return true; }

private:
    double entryOf(const std::byte* tile, Index place) const
    {
        return isWide(m_tiles.layout.precision) ? reinterpret_cast<const double*>(tile)[place]
                                                : reinterpret_cast<const float*>(tile)[place];
    }

    TileTable m_tiles;
};

} // namespace

TileTable copiedTiles(const DeviceMatrix& matrix)
{
    return isWide(matrix.layout().precision) ? copiedAs<double>(matrix) : copiedAs<float>(matrix);
}

SourcePtr sourceOfTiles(TileTable tiles)
{
    return std::make_shared<const TilesSource>(std::move(tiles));
}

} // namespace spamm
