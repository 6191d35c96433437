#include "compute/cpu/source_pass.h"

#include "compute/core/parallel.h"
#include "compute/cpu/blocks.h"
#include "compute/cpu/kernels.h"
#include "compute/cpu/subnormals.h"

#include <limits>
#include <vector>

namespace spamm::cpu {
namespace {

/// Columns that one task covers, and entries that it reads at once: few enough to stay in cache.
constexpr Index taskColumns = 8192;
constexpr Index pieceEntries = 16384;

const NumberFormat* formatOf(Precision precision)
{
    static constexpr NumberFormat fp32{24, std::numeric_limits<float>::min(), std::numeric_limits<float>::max()};
    static constexpr NumberFormat fp16{11, 0x1p-14, 65504.0};
    static constexpr NumberFormat bf16{8, std::numeric_limits<float>::min(), 0x1.fep127};
    switch (precision) {
    case Precision::Fp16: return &fp16;
    case Precision::Bf16: return &bf16;
    case Precision::Fp64: return nullptr;
    case Precision::Fp32:
    case Precision::Tf32: break;
    }
    return &fp32;
}

/// One thread's window on a source.
class RoundedReader {
public:
    View<double> read(const MatrixSource& source, const Block& piece, Precision precision)
    {
        const Index stride = roundUp(piece.cols, rowPadding);
        const std::span<double> entries(m_buffer.at(0, 0), piece.rows * stride);
        if (stride != piece.cols) {
            std::ranges::fill(entries, 0.0);
        }
        source.read(piece, entries.data(), stride);
        kernels().roundEntries(entries, formatOf(precision), m_tally);
        return {entries.data(), stride, piece.rows, stride};
    }

    const NormMap& tally() const { return m_tally; }

private:
    HostMatrix<double> m_buffer{1, pieceEntries};
    NormMap m_tally;
};

} // namespace

NormMap normMapOf(const MatrixSource& source, TileSize tile, Precision precision, const Progress& progress)
{
    const Index edge = edgeOf(tile);
    NormMap map{Grid<double>(tilesAlong(source.rows(), tile), tilesAlong(source.cols(), tile))};
    std::vector<RoundedReader> readers(threadCount());
    const Blocks tasks(source.rows(), source.cols(), edge, taskColumns);
    parallelFor(tasks.count(), progress, "Computing tile norms", [&](Index task) {
        const Blocks pieces(tasks[task], edge, pieceEntries / edge);
        for (Index number = 0; number < pieces.count(); ++number) {
            if (const Block piece = pieces[number]; !source.isKnownZero(piece)) {
                const View<double> entries = readers[threadIndex()].read(source, piece, precision);
                const FlushSubnormals flush(Flush::ResultsAndInputs);
                kernels().doubles.tileNorms(entries, edge, &map.norms(piece.row / edge, piece.col / edge));
            }
        }
    });
    for (const RoundedReader& reader : readers) {
        map.largestEntry = std::max(map.largestEntry, reader.tally().largestEntry);
        map.flushedEntries += reader.tally().flushedEntries;
    }
    return map;
}

template <typename Real>
Grid<double> normsOf(const InputMatrix<Real>& matrix, TileSize tile, const Progress& progress)
{
    const Index edge = edgeOf(tile);
    Grid<double> norms(tilesAlong(matrix.rows(), tile), tilesAlong(matrix.cols(), tile));
    const Blocks tasks(matrix.rows(), roundUp(matrix.cols(), rowPadding), edge, taskColumns);
    const Index widenedColumns = pieceEntries / edge;
    parallelFor(tasks.count(), progress, "Computing tile norms", [&](Index task) {
        HostMatrix<Real> widened(edge, widenedColumns);
        const Blocks pieces(tasks[task], edge, matrix.wide() ? taskColumns : widenedColumns);
        // A subnormal float is a normal double, so inputs must stay.
        const FlushSubnormals flush(std::is_same_v<Real, float> ? Flush::Results : Flush::ResultsAndInputs);
        for (Index number = 0; number < pieces.count(); ++number) {
            const Block piece = pieces[number];
            kernels().of<Real>().tileNorms(matrix.view(piece, widened), edge,
                                           &norms(piece.row / edge, piece.col / edge));
        }
    });
    return norms;
}

template <typename Real>
InputMatrix<Real> loadRounded(const MatrixSource& source, Precision precision, const Progress& progress)
{
    constexpr Index pieceRows = 16;
    InputMatrix<Real> matrix(source.rows(), source.cols(), precision);
    std::vector<RoundedReader> readers(threadCount());
    const Blocks tasks(source.rows(), source.cols(), 4 * pieceRows, taskColumns);
    parallelFor(tasks.count(), progress, "Loading the matrices", [&](Index task) {
        const Blocks pieces(tasks[task], pieceRows, pieceEntries / pieceRows);
        for (Index number = 0; number < pieces.count(); ++number) {
            const Block piece = pieces[number];
            matrix.store(readers[threadIndex()].read(source, piece, precision), piece.row, piece.col);
        }
    });
    return matrix;
}

template Grid<double> normsOf(const InputMatrix<float>&, TileSize, const Progress&);
template Grid<double> normsOf(const InputMatrix<double>&, TileSize, const Progress&);
template InputMatrix<float> loadRounded(const MatrixSource&, Precision, const Progress&);
template InputMatrix<double> loadRounded(const MatrixSource&, Precision, const Progress&);

} // namespace spamm::cpu
