#include "compute/cpu/tile_matrix.h"

#include "compute/cpu/kernels.h"
#include "compute/sources/tile_pattern.h"

namespace spamm::cpu {
namespace {

class TileSource final : public MatrixSource {
public:
    explicit TileSource(TileMatrix matrix)
        : MatrixSource("the product", matrix.layout().rows, matrix.layout().cols), m_matrix(std::move(matrix))
    {
    }

    void read(const Block& block, double* out, Index stride) const override { m_matrix.read(block, out, stride); }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const override
    {
        const MatrixLayout layout = m_matrix.layout();
        const Block asked = insideOf({rows(), cols(), tile}, tileRow, 0);
        const Interval storedRows = tilesOver({asked.row, asked.rows}, layout.tile);
        std::vector<Index> tiles;
        for (Index i = storedRows.first; i < storedRows.end(); ++i) {
            for (const Index j : m_matrix.norms().row(i).cols) {
                const Block stored = insideOf(layout, i, j);
                const Interval covered = tilesOver({stored.col, stored.cols}, tile);
                for (Index col = covered.first; col < covered.end(); ++col) {
                    tiles.push_back(col);
                }
            }
        }
        return runsOfTiles(std::move(tiles));
    }

    bool isSparse() const override { return true; }

private:
    TileMatrix m_matrix;
};

} // namespace

TileMatrix::TileMatrix(const MatrixLayout& layout, SparseGrid<double> norms, double largestEntry, HostBuffer storage,
                       std::vector<std::byte*> tiles)
    : m_layout(layout),
      m_norms(std::move(norms)),
      m_largestEntry(largestEntry),
      m_storage(std::move(storage)),
      m_tiles(std::move(tiles))
{
}

SparseGrid<double> TileMatrix::fetchNorms() const
{
    SparseGrid<double> copy = m_norms;
    copy.eraseZeros();
    return copy;
}

SourcePtr TileMatrix::intoSource(const Progress& /*progress*/) &&
{
    return std::make_shared<const TileSource>(std::move(*this));
}

void TileMatrix::widen(const std::byte* tile, float* out) const
{
    const auto kernel = m_layout.precision == Precision::Fp16 ? kernels().widenFp16 : kernels().widenBf16;
    kernel(reinterpret_cast<const std::uint16_t*>(tile), edge() * edge(), out);
}

template <typename Out>
void TileMatrix::read(const Block& block, Out* out, Index stride) const
{
    if (m_layout.precision == Precision::Fp64) {
        readAs<double>(block, out, stride);
    } else {
        readAs<float>(block, out, stride);
    }
}

template <typename Real, typename Out>
void TileMatrix::readAs(const Block& block, Out* out, Index stride) const
{
    for (Index row = 0; row < block.rows; ++row) {
        std::fill_n(out + row * stride, block.cols, Out{0});
    }
    alignas(cacheLineBytes) std::array<Real, panelUnit * panelUnit> scratch;
    const Interval down = tilesOver({block.row, block.rows}, m_layout.tile);
    const Interval across = tilesOver({block.col, block.cols}, m_layout.tile);
    for (Index i = down.first; i < down.end(); ++i) {
        const SparseLine<double> line = m_norms.row(i).within(across.first, across.count);
        const Index top = i * edge();
        for (Index at = 0; at < line.size(); ++at) {
            const Real* stored = entries(tile(firstCellOf(line, m_norms) + at), scratch.data());
            const Index left = line.cols[at] * edge();
            const Index col = std::max(left, block.col);
            const Index cols = std::min(left + edge(), block.col + block.cols) - col;
            for (Index row = std::max(top, block.row); row < std::min(top + edge(), block.row + block.rows); ++row) {
                const Real* first = stored + (row - top) * edge() + (col - left);
                std::transform(first, first + cols, out + (row - block.row) * stride + (col - block.col),
                               [](Real entry) { return static_cast<Out>(entry); });
            }
        }
    }
}

template void TileMatrix::read(const Block&, float*, Index) const;
template void TileMatrix::read(const Block&, double*, Index) const;

} // namespace spamm::cpu
