#include "compute/io/readers/table_survey.h"

#include "compute/io/read_limits.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace spamm {

void TableSurvey::add(std::span<const double> values, Index width)
{
    constexpr std::size_t mostInHead = std::size_t{3} * 4096;
    for (const double value : values.subspan(m_head.empty() ? 1 : 0)) {
        m_largestAfterFirst = std::max(m_largestAfterFirst, std::abs(value));
    }
    m_hasFractions =
        m_hasFractions || std::ranges::any_of(values, [](double value) { return value != std::floor(value); });
    const std::span first = values.first(std::min(values.size(), mostInHead - m_head.size()));
    m_head.insert(m_head.end(), first.begin(), first.end());
    for (m_cols = width; !values.empty(); values = values.subspan(width)) {
        addRow(values.first(width));
    }
}

void TableSurvey::addRow(std::span<const double> row)
{
    if (m_period == 0 && row.front() == m_head.front()) {
        m_period = m_rows;
    }
    m_numbersRows =
        m_numbersRows && row.front() == m_head.front() + static_cast<double>(m_period > 0 ? m_rows % m_period : m_rows);
    if (mayBeTriplets()) {
        m_startsWithIndices = isIndex(row[0]) && isIndex(row[1]);
        m_endsWithIndex = m_endsWithIndex && isIndex(row[2]);
    }
    ++m_rows;
}

bool TableSurvey::repeatsRowNumbers() const
{
    return m_numbersRows && m_period > 2 && (m_head.front() == 0.0 || m_head.front() == 1.0) && m_cols > 1 &&
           m_rows % m_period == 0 && m_hasFractions;
}

bool TableSurvey::looksLikeTriplets() const
{
    return m_rows > 3 && mayBeTriplets() && (!m_endsWithIndex || looksLikePositions());
}

/// Positions come in order, or else none repeats and the diagonal is there.
bool TableSurvey::looksLikePositions() const
{
    const Index count = std::ssize(m_head) / 3;
    const auto rowOf = [this](Index at) { return m_head[3 * at]; };
    const auto colOf = [this](Index at) { return m_head[3 * at + 1]; };
    std::set<std::pair<double, double>> positions;
    bool byRows = true;
    bool byCols = true;
    double largest = 0.0;
    Index onDiagonal = 0;
    for (Index at = 0; at < count; ++at) {
        positions.emplace(rowOf(at), colOf(at));
        // The first line may give the size instead.
        byRows = byRows && (at < 2 || rowOf(at) >= rowOf(at - 1));
        byCols = byCols && (at < 2 || colOf(at) >= colOf(at - 1));
        largest = std::max({largest, rowOf(at), colOf(at)});
        onDiagonal += rowOf(at) == colOf(at) ? 1 : 0;
    }
    const Index repeats = count - std::ssize(positions);
    const bool hasDiagonal = 2.0 * static_cast<double>(onDiagonal) >= largest || m_rows > count;
    return largest <= static_cast<double>(m_rows) && repeats <= 1 && (byRows || byCols || hasDiagonal);
}

} // namespace spamm
