#pragma once

#include "compute/core/index.h"
#include "compute/core/progress.h"
#include "compute/core/large_vector.h"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace spamm {

struct SparseEntry {
    std::int32_t row = 0;
    std::int32_t col = 0;
    double value = 0.0;
};

enum class Symmetry { General, Symmetric, Skew };

/// The entry across the diagonal.
constexpr SparseEntry mirrored(const SparseEntry& entry, Symmetry symmetry)
{
    return {entry.col, entry.row, symmetry == Symmetry::Skew ? -entry.value : entry.value};
}

/// The non-zero entries of a row, in order of their columns.
struct SparseRow {
    std::span<const std::int32_t> cols;
    std::span<const double> values;

    /// Those in `count` columns from `first` on.
    SparseRow within(Index first, Index count) const;
};

/// The CSR format, without zeros or repeats.
class CompressedRows {
public:
    /// Takes entries in any order, and with a symmetry their mirror images too. Those at one position are summed.
    /// Throws InputError, with the name, if a sum is not finite.
    CompressedRows(std::string_view name, Index rows, std::span<const SparseEntry> entries, Symmetry symmetry,
                   const Progress& progress);

    Index rows() const { return std::ssize(m_starts) - 1; }
    Index count() const { return std::ssize(m_values); }

    SparseRow row(Index index) const
    {
        const Index length = m_starts[index + 1] - m_starts[index];
        return {std::span(m_columns).subspan(m_starts[index], length),
                std::span(m_values).subspan(m_starts[index], length)};
    }

private:
    void distribute(Index rows, std::span<const SparseEntry> entries, Symmetry symmetry, const Progress& progress);

    /// Returns whether any zeros or repeats were seen.
    bool sortRows(const Progress& progress);
    void sumRepeats(std::string_view name);

    std::vector<Index> m_starts;
    UnfilledVector<std::int32_t> m_columns;
    UnfilledVector<double> m_values;
};

} // namespace spamm
