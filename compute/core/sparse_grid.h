#pragma once

#include "compute/core/large_vector.h"
#include "compute/core/parallel.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace spamm {

/// The stored cells of one row, in order of their columns.
template <typename T>
struct SparseLine {
    std::span<const std::int32_t> cols;
    std::span<const T> values;

    Index size() const { return std::ssize(cols); }

    /// Those in `count` columns from `first` on.
    SparseLine within(Index first, Index count) const
    {
        const auto begin = std::ranges::lower_bound(cols, first);
        const auto end = std::lower_bound(begin, begin + std::min(count, cols.end() - begin), first + count);
        return {{begin, end}, values.subspan(begin - cols.begin(), end - begin)};
    }
};

/// A row that is being built, from left to right.
template <typename T>
struct RowCells {
    std::vector<std::int32_t> cols;
    std::vector<T> values;

    void add(Index col, T value)
    {
        cols.push_back(static_cast<std::int32_t>(col));
        values.push_back(value);
    }
};

/// Compressed rows that lie elsewhere. A mere pattern has no values.
template <typename T>
struct SparseView {
    Index cols = 0;
    std::span<const Index> starts;
    std::span<const std::int32_t> columns;
    std::span<const T> values = {};

    Index rows() const { return std::ssize(starts) - 1; }
    Index count() const { return starts.back(); }
    Index lengthOf(Index index) const { return starts[index + 1] - starts[index]; }

    SparseLine<T> row(Index index) const
    {
        return {columns.subspan(starts[index], lengthOf(index)), values.subspan(starts[index], lengthOf(index))};
    }

    /// Calls visit(index) for each row, on all threads.
    template <typename Visit>
    void forEachRow(const Visit& visit) const
    {
        constexpr Index cellsPerTask = Index{1} << 15;
        const Index rowsPerTask = ceilDiv(cellsPerTask * rows() + 1, count() + rows() + 1);
        parallelFor(ceilDiv(rows(), rowsPerTask), [&](Index task) {
            for (Index index = task * rowsPerTask; index < std::min(rows(), (task + 1) * rowsPerTask); ++index) {
                visit(index);
            }
        });
    }
};

using CsrView = SparseView<double>;

/// A grid in compressed rows (CSR): the entries of a sparse matrix, or a map with a cell for each stored tile. Cells
/// that are not stored are zero. Offsets have 64 bits, and columns 32.
template <typename T>
class SparseGrid {
public:
    SparseGrid() = default;

    /// All zeros.
    SparseGrid(Index rows, Index cols) : m_cols(cols), m_starts(rows + 1) {}

    /// With rows of these lengths, which the caller fills through columnsOf() and valuesOf().
    SparseGrid(std::span<const Index> lengths, Index cols) : SparseGrid(std::ssize(lengths), cols)
    {
        std::partial_sum(lengths.begin(), lengths.end(), m_starts.begin() + 1);
        m_columns = unfilledVector<std::int32_t>(m_starts.back());
        m_values = unfilledVector<T>(m_starts.back());
    }

    /// Takes over the three arrays of the format. `starts` has one element more than there are rows.
    SparseGrid(Index cols, std::vector<Index> starts, UnfilledVector<std::int32_t> columns, UnfilledVector<T> values)
        : m_cols(cols), m_starts(std::move(starts)), m_columns(std::move(columns)), m_values(std::move(values))
    {
    }

    /// Frees each row as it is copied.
    SparseGrid(std::vector<RowCells<T>> rows, Index cols) : SparseGrid(lengthsOf(rows), cols)
    {
        forEachRow([&](Index index) {
            const RowCells<T> cells = std::move(rows[index]);
            std::ranges::copy(cells.cols, columnsOf(index).begin());
            std::ranges::copy(cells.values, valuesOf(index).begin());
        });
    }

    Index rows() const { return std::ssize(m_starts) - 1; }
    Index cols() const { return m_cols; }

    /// Of the stored cells.
    Index count() const { return m_starts.back(); }

    std::span<const Index> starts() const { return m_starts; }
    std::span<const std::int32_t> columns() const { return m_columns; }
    std::span<const T> values() const { return m_values; }
    std::span<T> values() { return m_values; }
    std::span<std::int32_t> columns() { return m_columns; }
    SparseView<T> view() const { return {m_cols, m_starts, m_columns, m_values}; }

    SparseLine<T> row(Index index) const { return {partOf(columns(), index), partOf(values(), index)}; }
    std::span<std::int32_t> columnsOf(Index index) { return partOf(std::span(m_columns), index); }
    std::span<T> valuesOf(Index index) { return partOf(values(), index); }

    /// Costs a search within the row.
    T operator()(Index index, Index col) const
    {
        const SparseLine<T> cell = row(index).within(col, 1);
        return cell.values.empty() ? T{} : cell.values.front();
    }

    /// Of the stored cells; zero if there is none.
    T largest() const { return m_values.empty() ? T{} : std::ranges::max(m_values); }

    /// Calls visit(index) for each row, on all threads.
    template <typename Visit>
    void forEachRow(const Visit& visit) const
    {
        view().forEachRow(visit);
    }

    /// Stops storing the cells that are zero, in place.
    void eraseZeros()
    {
        eraseIf([](T value) { return value == T{}; });
    }

    template <typename IsErased>
    void eraseIf(const IsErased& isErased)
    {
        Index kept = 0;
        for (Index index = 0, place = 0; index < rows(); ++index) {
            for (const Index end = m_starts[index + 1]; place < end; ++place) {
                if (!isErased(m_values[place])) {
                    m_columns[kept] = m_columns[place];
                    m_values[kept++] = m_values[place];
                }
            }
            m_starts[index + 1] = kept;
        }
        m_columns.resize(kept);
        m_values.resize(kept);
    }

    /// Stops storing the cells below the diagonal, and those that are zero.
    void keepUpperTriangle()
    {
        forEachRow([&](Index index) { std::fill_n(valuesOf(index).begin(), row(index).within(0, index).size(), T{}); });
        eraseZeros();
    }

    bool operator==(const SparseGrid&) const = default;

private:
    static std::vector<Index> lengthsOf(const std::vector<RowCells<T>>& rows)
    {
        std::vector<Index> lengths(rows.size());
        std::ranges::transform(rows, lengths.begin(), [](const RowCells<T>& cells) { return std::ssize(cells.cols); });
        return lengths;
    }

    template <typename Element>
    std::span<Element> partOf(std::span<Element> all, Index index) const
    {
        return all.subspan(m_starts[index], m_starts[index + 1] - m_starts[index]);
    }

    Index m_cols = 0;
    std::vector<Index> m_starts{0};
    UnfilledVector<std::int32_t> m_columns;
    UnfilledVector<T> m_values;
};

template <typename T>
SparseGrid<T> transposed(const SparseGrid<T>& grid)
{
    std::vector<Index> filled(grid.cols());
    for (const std::int32_t col : grid.columns()) {
        ++filled[col];
    }
    SparseGrid<T> result(filled, grid.rows());
    std::ranges::fill(filled, 0);
    for (Index index = 0; index < grid.rows(); ++index) {
        const SparseLine<T> line = grid.row(index);
        for (Index at = 0; at < line.size(); ++at) {
            const Index col = line.cols[at];
            result.columnsOf(col)[filled[col]] = static_cast<std::int32_t>(index);
            result.valuesOf(col)[filled[col]++] = line.values[at];
        }
    }
    return result;
}

/// The cells within the block, at their own places in a grid of the same size.
template <typename T>
SparseGrid<T> restricted(const SparseGrid<T>& grid, const Block& block)
{
    std::vector<Index> lengths(grid.rows());
    for (Index index = block.row; index < block.row + block.rows; ++index) {
        lengths[index] = grid.row(index).within(block.col, block.cols).size();
    }
    SparseGrid<T> part(lengths, grid.cols());
    for (Index index = block.row; index < block.row + block.rows; ++index) {
        const SparseLine<T> line = grid.row(index).within(block.col, block.cols);
        std::ranges::copy(line.cols, part.columnsOf(index).begin());
        std::ranges::copy(line.values, part.valuesOf(index).begin());
    }
    return part;
}

/// Row r of the result is row indices[r] of the grid, or empty where that is negative.
template <typename T>
SparseGrid<T> gatheredRows(const SparseGrid<T>& grid, std::span<const Index> indices)
{
    std::vector<Index> lengths(indices.size());
    std::ranges::transform(indices, lengths.begin(), [&](Index from) { return from < 0 ? 0 : grid.row(from).size(); });
    SparseGrid<T> result(lengths, grid.cols());
    result.forEachRow([&](Index index) {
        if (indices[index] >= 0) {
            std::ranges::copy(grid.row(indices[index]).cols, result.columnsOf(index).begin());
            std::ranges::copy(grid.row(indices[index]).values, result.valuesOf(index).begin());
        }
    });
    return result;
}

} // namespace spamm
