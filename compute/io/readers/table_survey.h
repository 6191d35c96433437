#pragma once

#include "compute/core/index.h"

#include <span>
#include <vector>

namespace spamm {

/// What the numbers of a text table show about its meaning, gathered as they pass.
class TableSurvey {
public:
    /// Takes whole rows.
    void add(std::span<const double> values, Index width);

    Index rows() const { return m_rows; }
    Index cols() const { return m_cols; }

    /// The first numbers, row by row. A table of up to three columns has thousands of rows here.
    std::span<const double> head() const { return m_head; }

    /// In magnitude. The first number may be a size.
    double largestAfterFirst() const { return m_largestAfterFirst; }

    bool hasFractions() const { return m_hasFractions; }

    /// Whether the first column numbers the rows, and then numbers them again.
    bool repeatsRowNumbers() const;

    /// Whether there are three columns, of which the first two could be indices.
    bool mayBeTriplets() const { return m_cols == 3 && m_startsWithIndices; }

    /// Whether they are likelier to be triplets than a matrix.
    bool looksLikeTriplets() const;

private:
    void addRow(std::span<const double> row);
    bool looksLikePositions() const;

    Index m_rows = 0;
    Index m_cols = 0;
    std::vector<double> m_head;
    double m_largestAfterFirst = 0.0;
    bool m_hasFractions = false;
    bool m_startsWithIndices = true;
    bool m_endsWithIndex = true;
    bool m_numbersRows = true;
    Index m_period = 0; ///< The row at which the first column comes back to its start, once it has.
};

} // namespace spamm
