#pragma once

#include "compute/device/problem.h"

#include <cstdint>

namespace spamm::test {

using Matrix = Grid<double>;

/// Random entries of both signs that shrink by e^−rate from the diagonal to the far corners. They use all the bits of
/// a double, so every precision has to round them.
Matrix decaying(Index rows, Index cols, double rate, std::uint64_t seed);

Matrix scaled(Matrix matrix, double factor);

/// Sets about this share of the squares of edge × edge entries to zero, and the second row and column of squares too.
Matrix withHoles(Matrix matrix, Index edge, double share, std::uint64_t seed);

/// The entries within the block, at their own places in a matrix of zeros.
Matrix onlyWithin(const Matrix& matrix, const Block& block);

template <typename T>
Grid<T> gridOf(const SparseGrid<T>& sparse)
{
    Grid<T> grid(sparse.rows(), sparse.cols());
    for (Index row = 0; row < sparse.rows(); ++row) {
        const SparseLine<T> line = sparse.row(row);
        for (Index at = 0; at < line.size(); ++at) {
            grid(row, line.cols[at]) = line.values[at];
        }
    }
    return grid;
}

/// Stores the cells that are not zero.
template <typename T>
SparseGrid<T> sparseOf(const Grid<T>& grid)
{
    std::vector<RowCells<T>> rows(grid.rows());
    for (Index row = 0; row < grid.rows(); ++row) {
        for (Index col = 0; col < grid.cols(); ++col) {
            if (grid(row, col) != T{}) {
                rows[row].add(col, grid(row, col));
            }
        }
    }
    return {std::move(rows), grid.cols()};
}

SourcePtr sparseSourceOf(const Matrix& matrix);
SourcePtr sourceOf(Matrix matrix);
SourcePtr generated(std::string_view spec);

Problem problemOf(Matrix a, Matrix b, TileSize tile = TileSize::T32, Precision precision = Precision::Fp32);

} // namespace spamm::test
