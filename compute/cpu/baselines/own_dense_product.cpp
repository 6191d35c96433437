#include "compute/cpu/baselines/own_dense_product.h"

#include "compute/cpu/product/product.h"
#include "compute/cpu/source_pass.h"

#include <numeric>

namespace spamm::cpu {
namespace {

/// As OpenBLAS gets it, in the type of the sums. The largest tiles need the least bookkeeping.
MatrixLayout denseLayoutOf(Index rows, Index cols, Precision precision)
{
    return {rows, cols, TileSize::T128, precision == Precision::Fp64 ? Precision::Fp64 : Precision::Fp32};
}

/// In double, as the bytes of the largest shapes overflow an Index.
double bytesOfEveryTile(const MatrixLayout& layout)
{
    return static_cast<double>(tilesAlong(layout.rows, layout.tile)) *
           static_cast<double>(tilesAlong(layout.cols, layout.tile) * TileMatrix::bytesPerTile(layout));
}

class BorrowedTiles final : public MatrixSource {
public:
    explicit BorrowedTiles(const TileMatrix& matrix)
        : MatrixSource("the dense matrix", matrix.layout().rows, matrix.layout().cols), m_matrix(matrix)
    {
    }

    void read(const Block& block, double* out, Index stride) const override { m_matrix.read(block, out, stride); }

private:
    const TileMatrix& m_matrix;
};

/// Every tile is stored and claims a norm of 1, so that not even products of zeros are skipped.
std::shared_ptr<const TileMatrix> withEveryTile(const TileMatrix& matrix, const Progress& progress)
{
    const MatrixLayout layout = denseLayoutOf(matrix.layout().rows, matrix.layout().cols, matrix.layout().precision);
    const Index across = tilesAlong(layout.cols, layout.tile);
    SparseGrid<double> norms(std::vector(tilesAlong(layout.rows, layout.tile), across), across);
    norms.forEachRow([&](Index i) { std::iota(norms.columnsOf(i).begin(), norms.columnsOf(i).end(), 0); });
    std::ranges::fill(norms.values(), 1.0);
    return loadTiles(BorrowedTiles(matrix), {std::move(norms), matrix.largestEntry()}, layout.tile, layout.precision,
                     progress.silent());
}

class OwnDenseProduct final : public DenseProduct {
public:
    OwnDenseProduct(const TileMatrix& a, const TileMatrix& b, bool isSymmetric, const Progress& progress)
        : m_isSymmetric(isSymmetric), m_a(withEveryTile(a, progress)), m_b(&a == &b ? m_a : withEveryTile(b, progress))
    {
    }

    double run(const Progress& progress) override
    {
        multiplyValid(*m_a, *m_b, {.upperTriangle = m_isSymmetric}, Given::All, m_c, progress.silent());
        return m_c.figures.seconds;
    }

    Grid<double> result() const override
    {
        Grid<double> entries = readAll(BorrowedTiles(TileMatrix::from(*m_c.matrix)));
        if (m_isSymmetric) {
            mirrorUpper(entries);
        }
        return entries;
    }

private:
    bool m_isSymmetric;
    std::shared_ptr<const TileMatrix> m_a;
    std::shared_ptr<const TileMatrix> m_b;
    DeviceResult m_c;
};

} // namespace

std::unique_ptr<DenseProduct> makeOwnDenseProduct(const TileMatrix& a, const TileMatrix& b, bool isSymmetric,
                                                  const Progress& progress)
{
    const auto bytes = [&](Index rows, Index cols) {
        return bytesOfEveryTile(denseLayoutOf(rows, cols, a.layout().precision));
    };
    constexpr double workSpaceOfThread = 32 << 20;
    const Shape shape{a.layout().rows, a.layout().cols, b.layout().cols};
    const double arrays =
        bytes(shape.m, shape.k) + (&a == &b ? 0.0 : bytes(shape.k, shape.n)) + bytes(shape.m, shape.n);
    if (arrays + std::min(arrays, workSpaceOfThread) * threadCount() > static_cast<double>(availableHostBytes())) {
        return nullptr;
    }
    return std::make_unique<OwnDenseProduct>(a, b, isSymmetric, progress);
}

} // namespace spamm::cpu
