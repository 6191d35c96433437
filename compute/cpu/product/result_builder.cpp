#include "compute/cpu/product/result_builder.h"

#include "compute/core/norm.h"
#include "compute/cpu/subnormals.h"

namespace spamm::cpu {
namespace {

/// The cells of an upper triangle and of its transpose, without values.
SparseGrid<double> withMirrorImage(const SparseGrid<double>& upper)
{
    const SparseGrid<double> lower = transposed(upper);
    std::vector<Index> lengths(upper.rows());
    for (Index i = 0; i < upper.rows(); ++i) {
        lengths[i] = lower.row(i).within(0, i).size() + upper.row(i).size();
    }
    SparseGrid<double> both(lengths, upper.cols());
    both.forEachRow([&](Index i) {
        const auto diagonal = std::ranges::copy(lower.row(i).within(0, i).cols, both.columnsOf(i).begin()).out;
        std::ranges::copy(upper.row(i).cols, diagonal);
    });
    return both;
}

template <typename Real>
void mirrorWithin(Real* tile, Index edge)
{
    for (Index row = 1; row < edge; ++row) {
        for (Index col = 0; col < row; ++col) {
            tile[row * edge + col] = tile[col * edge + row];
        }
    }
}

} // namespace

HostBuffer takeStorage(DeviceResult& result)
{
    const DeviceResult last = std::exchange(result, {});
    auto* matrix = dynamic_cast<TileMatrix*>(last.matrix.get());
    return matrix ? std::move(*matrix).intoStorage() : HostBuffer();
}

template <typename Real>
ResultBuilder<Real>::ResultBuilder(const MatrixLayout& layout, SparseGrid<double> pattern, HostBuffer storage,
                                   const Finish<Real>& finish, double drop, Given given)
    : m_layout(layout),
      m_edge(edgeOf(layout.tile)),
      m_squares(given == Given::All ? std::move(pattern) : withMirrorImage(pattern)),
      m_storage(std::move(storage)),
      m_tiles(m_squares.count()),
      m_finish(finish),
      m_drop(drop),
      m_given(given)
{
    std::ranges::fill(m_squares.values(), 0.0);
    if (const Index bytes = m_squares.count() * TileMatrix::tileBytes(layout); bytes > m_storage.bytes()) {
        // What has grown once will grow again. Pages that are never touched cost nothing.
        const Index spare = m_storage.bytes() > 0 ? bytes / 2 : 0;
        m_storage = {};
        m_storage = HostBuffer(bytes + spare <= availableHostBytes() ? bytes + spare : bytes);
    }
}

template <typename Real>
void ResultBuilder<Real>::store(const Block& tiles, const std::function<Real*(Index i, Index j)>& sumOf)
{
    for (Index i = tiles.row; i < tiles.row + tiles.rows; ++i) {
        const SparseLine<double> line = m_squares.row(i).within(tiles.col, tiles.cols);
        for (Index at = 0; at < line.size(); ++at) {
            if (Real* sum = sumOf(i, line.cols[at])) {
                storeTile(firstCellOf(line, m_squares) + at, i, line.cols[at], sum);
            }
        }
    }
    kernels().flushStreams();
}

template <typename Real>
void ResultBuilder<Real>::storeTile(Index cell, Index i, Index j, Real* sum)
{
    const Block inside = insideOf(m_layout, i, j);
    m_kernels.finishTile(sum, m_edge, m_finish);
    if (inside.rows < m_edge || inside.cols < m_edge) {
        for (Index row = 0; row < m_edge; ++row) {
            std::fill(sum + row * m_edge + (row < inside.rows ? inside.cols : 0), sum + (row + 1) * m_edge, Real{0});
        }
    }
    const bool mirrors = m_given == Given::UpperTriangle;
    if (mirrors && i == j) {
        mirrorWithin(sum, m_edge);
    }
    const FlushSubnormals flush(Flush::Results);
    const double squares = m_kernels.squaresOfTile(sum, m_edge, m_edge);
    if (Real* out = placeFor(cell, squares)) {
        m_kernels.streamTile(sum, m_edge, out);
    }
    if (mirrors && i != j) {
        if (Real* out = placeFor(firstCellOf(m_squares.row(j).within(i, 1), m_squares), squares)) {
            m_kernels.streamTransposed(sum, m_edge, out);
        }
    }
}

template <typename Real>
Real* ResultBuilder<Real>::placeFor(Index cell, double squares)
{
    m_squares.values()[cell] = squares;
    if (m_drop > 0.0 && tileNormOf(squares) < m_drop) {
        return nullptr;
    }
    // Kept tiles close ranks, so that the pages of the dropped ones are never touched.
    Real* out = m_storage.as<Real>() + (m_drop > 0.0 ? m_kept++ : cell) * m_edge * m_edge;
    m_tiles[cell] = reinterpret_cast<std::byte*>(out);
    return out;
}

template <typename Real>
DeviceResult ResultBuilder<Real>::finish() &&
{
    std::vector<Index> lengths(m_squares.rows());
    double keptSquares = 0.0;
    double droppedSquares = 0.0;
    for (Index i = 0; i < m_squares.rows(); ++i) {
        for (Index cell = m_squares.starts()[i]; cell < m_squares.starts()[i + 1]; ++cell) {
            (m_tiles[cell] ? keptSquares : droppedSquares) += m_squares.values()[cell];
            lengths[i] += m_tiles[cell] ? 1 : 0;
        }
    }

    SparseGrid<double> norms(lengths, m_squares.cols());
    norms.forEachRow([&](Index i) {
        Index at = 0;
        for (Index cell = m_squares.starts()[i]; cell < m_squares.starts()[i + 1]; ++cell) {
            if (m_tiles[cell]) {
                norms.columnsOf(i)[at] = m_squares.columns()[cell];
                norms.valuesOf(i)[at++] = tileNormOf(m_squares.values()[cell]);
            }
        }
    });
    std::erase(m_tiles, nullptr);

    ResultFigures figures;
    figures.storedTiles = norms.count() - std::ranges::count(norms.values(), 0.0);
    figures.norm = std::sqrt(keptSquares);
    figures.dropError = std::sqrt(droppedSquares);
    const double largestNorm = norms.largest();
    return {
        std::make_unique<TileMatrix>(m_layout, std::move(norms), largestNorm, std::move(m_storage), std::move(m_tiles)),
        figures};
}

template class ResultBuilder<float>;
template class ResultBuilder<double>;

} // namespace spamm::cpu
