// The ways to read a TileMatrix entry by entry.
#include "compute/cpu/tile_matrix.h"
#include "compute/sources/nonzero_rows.h"

#include <bit>
#include <cmath>

namespace spamm::cpu {
namespace {

double entryOf(const TileMatrix& matrix, Index cell, Index place)
{
    return matrix.layout().precision == Precision::Fp64 ? matrix.entriesAs<double>(cell)[place]
                                                        : matrix.entriesAs<float>(cell)[place];
}

double entryAt(const TileMatrix& matrix, Index row, Index col)
{
    const Index edge = matrix.edge();
    const SparseLine<double> tile = matrix.norms().row(row / edge).within(col / edge, 1);
    return tile.size() == 0 ? 0.0 : entryOf(matrix, firstCellOf(tile, matrix.norms()), row % edge * edge + col % edge);
}

/// Calls visit(row, col, entry) for those that are neither zero nor below `least`. A thread takes whole rows, each from
/// left to right.
template <typename Visit>
void forEachKeptEntry(const TileMatrix& matrix, double least, const Progress& progress, const Visit& visit)
{
    const SparseGrid<double>& norms = matrix.norms();
    const double smallest = std::max(least, std::numeric_limits<double>::denorm_min());
    parallelFor(norms.rows(), progress.silent(), {}, [&](Index i) {
        for (Index cell = norms.starts()[i]; cell < norms.starts()[i + 1]; ++cell) {
            const Block inside = insideOf(matrix.layout(), i, norms.columns()[cell]);
            for (Index row = 0; row < inside.rows; ++row) {
                for (Index col = 0; col < inside.cols; ++col) {
                    if (const double entry = entryOf(matrix, cell, row * matrix.edge() + col);
                        std::abs(entry) >= smallest) {
                        visit(inside.row + row, inside.col + col, entry);
                    }
                }
            }
        }
    });
}

} // namespace

SparseGrid<double> TileMatrix::nonzeros(double least, const Progress& progress) const
{
    std::vector<Index> places(m_layout.rows);
    forEachKeptEntry(*this, least, progress, [&](Index row, Index, double) { ++places[row]; });
    SparseGrid<double> grid = gridWithRoom("the result", places, m_layout.cols);
    std::copy_n(grid.starts().begin(), grid.rows(), places.begin());
    forEachKeptEntry(*this, least, progress, [&](Index row, Index col, double entry) {
        grid.columns()[places[row]] = static_cast<std::int32_t>(col);
        grid.values()[places[row]++] = entry;
    });
    return grid;
}

void TileMatrix::readInto(SparseGrid<double>& grid, std::span<const std::int32_t> placeOf,
                          const Progress& progress) const
{
    const auto moved = [&](Index index) { return placeOf.empty() ? index : placeOf[index]; };
    grid.forEachRow([&](Index row) {
        progress.throwIfStopped();
        std::ranges::transform(grid.columnsOf(row), grid.valuesOf(row).begin(),
                               [&](Index col) { return entryAt(*this, moved(row), moved(col)); });
    });
}

std::vector<Index> TileMatrix::countsIn(const MagnitudeBins& bins) const
{
    Grid<Index> ofTileRows(m_norms.rows(), MagnitudeBins::count);
    const auto shift = std::countr_zero(static_cast<std::uint64_t>(edge()));
    forEachKeptEntry(*this, 0.0, {},
                     [&](Index row, Index, double entry) { ++ofTileRows(row >> shift, bins.binOf(entry)); });
    std::vector<Index> counts(MagnitudeBins::count);
    for (Index row = 0; row < ofTileRows.rows(); ++row) {
        std::ranges::transform(counts, ofTileRows.row(row), counts.begin(), std::plus());
    }
    return counts;
}

double TileMatrix::trace() const
{
    double sum = 0.0;
    for (Index row = 0; row < m_layout.rows; ++row) {
        sum += entryAt(*this, row, row);
    }
    return sum;
}

} // namespace spamm::cpu
