#pragma once

#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"

#include <span>
#include <vector>

namespace spamm {

/// The stored norms of each row, or of each column, of a map: descending, and without their places.
class SortedNorms {
public:
    static SortedNorms ofRows(const SparseGrid<double>& map, const Progress& progress);
    static SortedNorms ofColumns(const SparseGrid<double>& map, const Progress& progress);

    Index lines() const { return std::ssize(m_starts) - 1; }
    Index count() const { return m_starts.back(); }

    std::span<const double> operator[](Index line) const
    {
        return std::span(m_norms).subspan(m_starts[line], m_starts[line + 1] - m_starts[line]);
    }

private:
    /// Sorts the lines.
    SortedNorms(std::vector<Index> starts, UnfilledVector<double> norms, const Progress& progress);

    std::vector<Index> m_starts;
    UnfilledVector<double> m_norms;
};

} // namespace spamm
