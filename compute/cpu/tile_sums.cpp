#include "compute/cpu/tile_sums.h"

#include "compute/cpu/product/result_builder.h"
#include "compute/cpu/subnormals.h"

#include <chrono>

namespace spamm::cpu {
namespace {

/// sum += factor · the tile of a cell, or its transpose.
void addTile(const TileMatrix& matrix, Index cell, double factor, bool transposed, double* sum)
{
    if (matrix.layout().precision == Precision::Fp64) {
        kernels().doubles.addTile(matrix.entriesAs<double>(cell), matrix.edge(), factor, transposed, sum);
    } else {
        kernels().floats.addTile(matrix.entriesAs<float>(cell), matrix.edge(), factor, transposed, sum);
    }
}

/// Negative where the tile is not stored.
Index cellOf(const TileMatrix& matrix, Index i, Index j)
{
    const SparseLine<double> found = matrix.norms().row(i).within(j, 1);
    return found.size() > 0 ? firstCellOf(found, matrix.norms()) : -1;
}

/// The tiles of a term, at the places that they have in the sum.
class TermTiles {
public:
    explicit TermTiles(const Term& term)
        : m_matrix(TileMatrix::from(*term.matrix)),
          m_term(term),
          m_columns(term.reading == Reading::AsItIs ? SparseGrid<double>() : transposed(m_matrix.norms()))
    {
    }

    void listColumns(Index i, std::vector<std::int32_t>& columns) const
    {
        const Index size = m_matrix.norms().cols();
        const Index flipped = flippedBefore(i);
        if (flipped > 0) {
            std::ranges::copy(m_columns.row(i).within(0, flipped).cols, std::back_inserter(columns));
        }
        std::ranges::copy(m_matrix.norms().row(i).within(flipped, size - flipped).cols, std::back_inserter(columns));
    }

    void addTo(Index i, Index j, double* sum) const
    {
        const bool flips = j < flippedBefore(i);
        const Index cell = flips ? cellOf(m_matrix, j, i) : cellOf(m_matrix, i, j);
        if (cell < 0) {
            return;
        }
        if (i != j || m_term.reading != Reading::UpperMirrored) {
            addTile(m_matrix, cell, m_term.factor, flips, sum);
            return;
        }
        const Index edge = m_matrix.edge();
        HostMatrix<double> scratch(1, edge * edge);
        double* given = scratch.at(0, 0);
        std::fill_n(given, edge * edge, 0.0);
        addTile(m_matrix, cell, m_term.factor, false, given);
        for (Index row = 0; row < edge; ++row) {
            for (Index col = 0; col < edge; ++col) {
                sum[row * edge + col] += given[std::min(row, col) * edge + std::max(row, col)];
            }
        }
    }

private:
    /// In row i, the tiles to the left of this column come from the other side of the diagonal.
    Index flippedBefore(Index i) const
    {
        switch (m_term.reading) {
        case Reading::Transposed: return m_matrix.norms().cols();
        case Reading::UpperMirrored: return i;
        case Reading::AsItIs: break;
        }
        return 0;
    }

    const TileMatrix& m_matrix;
    Term m_term;
    SparseGrid<double> m_columns;
};

SparseGrid<double> patternOf(std::span<const TermTiles> terms, bool withDiagonal, Index size)
{
    std::vector<RowCells<double>> rows(size);
    parallelFor(size, [&](Index i) {
        std::vector<std::int32_t>& columns = rows[i].cols;
        columns.assign(withDiagonal ? 1 : 0, static_cast<std::int32_t>(i));
        for (const TermTiles& term : terms) {
            const Index before = std::ssize(columns);
            term.listColumns(i, columns);
            std::ranges::inplace_merge(columns, columns.begin() + before);
        }
        columns.erase(std::ranges::unique(columns).begin(), columns.end());
        rows[i].values.resize(columns.size());
    });
    return {std::move(rows), size};
}

template <typename Real>
DeviceResult combineAs(const Combination& combination, HostBuffer storage, const Progress& progress)
{
    const MatrixLayout layout = combination.layout();
    const Index edge = edgeOf(layout.tile);
    const Index size = tilesAlong(layout.rows, layout.tile);
    std::vector<TermTiles> terms{TermTiles(combination.first)};
    if (combination.second.matrix) {
        terms.emplace_back(combination.second);
    }
    SparseGrid<double> pattern = patternOf(terms, combination.identity != 0.0, size);
    requireRoom("the sum", pattern.count() * TileMatrix::bytesPerTile(layout), availableHostBytes() + storage.bytes(),
                "host");

    ResultBuilder<Real> result(layout, std::move(pattern), std::move(storage), {}, combination.drop);
    HostMatrix<double> sums(threadCount(), edge * edge);
    HostMatrix<Real> rounded(threadCount(), edge * edge);
    const TypedKernels<Real>& typed = kernels().of<Real>();
    parallelFor(size, progress.silent(), {}, [&](Index row) {
        double* sum = sums.at(threadIndex(), 0);
        const FlushSubnormals flush(Flush::Results);
        result.store({row, 0, 1, size}, [&](Index i, Index j) {
            std::fill_n(sum, edge * edge, 0.0);
            for (const TermTiles& term : terms) {
                term.addTo(i, j, sum);
            }
            for (Index at = 0; at < edge && i == j; ++at) {
                sum[at * (edge + 1)] += combination.identity;
            }
            typed.roundTile(sum, edge, rounded.at(threadIndex(), 0));
            return rounded.at(threadIndex(), 0);
        });
    });
    return std::move(result).finish();
}

} // namespace

void combineTiles(const Combination& combination, DeviceResult& result, const Progress& progress)
{
    progress.throwIfStopped();
    const auto start = std::chrono::steady_clock::now();
    HostBuffer storage = takeStorage(result);
    result = combination.precision == Precision::Fp64 ? combineAs<double>(combination, std::move(storage), progress)
                                                      : combineAs<float>(combination, std::move(storage), progress);
    result.figures.trace = result.matrix->trace();
    result.figures.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double innerProductOf(const TileMatrix& a, const TileMatrix& b, const Progress& progress)
{
    const SparseGrid<double>& norms = a.norms();
    const Index entries = a.edge() * a.edge();
    std::vector<double> ofRows(norms.rows());
    HostMatrix<double> scratch(threadCount(), 2 * entries);
    parallelFor(norms.rows(), progress.silent(), {}, [&](Index i) {
        double* widened = scratch.at(threadIndex(), 0);
        for (Index cell = norms.starts()[i]; cell < norms.starts()[i + 1]; ++cell) {
            if (const Index other = cellOf(b, i, norms.columns()[cell]); other >= 0) {
                std::fill_n(widened, 2 * entries, 0.0);
                addTile(a, cell, 1.0, false, widened);
                addTile(b, other, 1.0, false, widened + entries);
                ofRows[i] += std::transform_reduce(widened, widened + entries, widened + entries, 0.0);
            }
        }
    });
    return std::reduce(ofRows.begin(), ofRows.end());
}

} // namespace spamm::cpu
