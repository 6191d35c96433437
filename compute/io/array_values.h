#pragma once

#include "compute/core/progress.h"
#include "compute/io/read_options.h"
#include "compute/sources/matrix_source.h"

#include <span>
#include <string>
#include <vector>

namespace spamm {

/// Gathers the values of a dense matrix. For one of several parts, it keeps only the non-zero ones in the rows of that
/// part's turns.
class ArrayValues {
public:
    static constexpr Index bytesPerEntry = sizeof(double);

    ArrayValues() = default;
    ArrayValues(const ArrayOrder& order, const RowPart& part);

    /// Of all that were given.
    Index size() const { return m_passed + std::ssize(m_values); }

    void reserve(Index count);
    void append(std::span<const double> values);

    void add(double value)
    {
        if (m_part.isWhole()) {
            m_values.push_back(value);
        } else {
            keepIfOwn(value);
        }
    }

    /// Moves the values of another, which keeps all, to the end of these.
    void take(ArrayValues& other);

    /// For an order that only all values show. A part has kept the wrong ones unless it was made with this, and then
    /// throws NeedsSecondReading.
    void settle(const ArrayOrder& order);

    /// The last line must be complete.
    SourcePtr matrix(const std::string& name, const Progress& progress) &&;

private:
    void keepIfOwn(double value);
    Index startOf(Index line) const;

    ArrayOrder m_order;
    RowPart m_part;
    std::vector<double> m_values;

    // For one of several parts.
    EntryList m_own;
    Index m_passed = 0;
    Index m_line = 0;
    Index m_place = 0;
};

} // namespace spamm
