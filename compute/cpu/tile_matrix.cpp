#include "compute/cpu/tile_matrix.h"

#include "compute/cpu/kernels.h"

namespace spamm::cpu {

TileMatrix::TileMatrix(const MatrixLayout& layout, SparseGrid<double> norms, double largestEntry, HostBuffer storage,
                       std::vector<const std::byte*> tiles)
    : m_layout(layout),
      m_norms(std::move(norms)),
      m_largestEntry(largestEntry),
      m_storage(std::move(storage)),
      m_tiles(std::move(tiles))
{
}

TileMatrix::TileMatrix(TileTable tiles)
    : m_layout(tiles.layout),
      m_norms(std::move(tiles.norms)),
      m_largestEntry(m_norms.largest()),
      m_tiles(std::move(tiles.entries)),
      m_owner(std::move(tiles.owner))
{
}

SparseGrid<double> TileMatrix::fetchNorms() const
{
    SparseGrid<double> copy = m_norms;
    copy.eraseZeros();
    return copy;
}

void TileMatrix::widen(const std::byte* tile, float* out) const
{
    const auto kernel = m_layout.precision == Precision::Fp16 ? kernels().widenFp16 : kernels().widenBf16;
    kernel(reinterpret_cast<const std::uint16_t*>(tile), edge() * edge(), out);
}

template <typename Out>
void TileMatrix::readAsType(const Block& block, Out* out, Index stride) const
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

template void TileMatrix::readAsType(const Block&, float*, Index) const;
template void TileMatrix::readAsType(const Block&, double*, Index) const;

} // namespace spamm::cpu
