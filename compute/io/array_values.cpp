#include "compute/io/array_values.h"

#include "compute/core/large_vector.h"
#include "compute/io/numpy/stored_array_source.h"
#include "compute/io/read_limits.h"
#include "compute/io/sparse_entries.h"
#include "compute/sources/dense_source.h"

namespace spamm {

ArrayValues::ArrayValues(const ArrayOrder& order, const RowPart& part)
    : m_order(order), m_part(part), m_place(startOf(0))
{
}

void ArrayValues::reserve(Index count)
{
    if (m_part.isWhole()) {
        reserveLarge(m_values, count);
    }
}

void ArrayValues::append(std::span<const double> values)
{
    if (m_part.isWhole()) {
        m_values.insert(m_values.end(), values.begin(), values.end());
        return;
    }
    for (const double value : values) {
        keepIfOwn(value);
    }
}

void ArrayValues::take(ArrayValues& other)
{
    append(other.m_values);
    other.m_values.clear();
}

Index ArrayValues::startOf(Index line) const
{
    const Index belowDiagonal = m_order.hasDiagonal ? 0 : 1;
    return m_order.symmetry == Symmetry::General ? 0 : line + belowDiagonal;
}

void ArrayValues::settle(const ArrayOrder& order)
{
    if (!m_part.isWhole() && order != m_order) {
        throw NeedsSecondReading(order);
    }
    m_order = order;
}

void ArrayValues::keepIfOwn(double value)
{
    if (m_passed++ < m_order.skipped) {
        return;
    }
    const auto keep = [this](Index row, Index col, double entry) {
        if (entry != 0.0 && m_part.hasInTurn(row)) {
            m_own.add({static_cast<std::int32_t>(row), static_cast<std::int32_t>(col), entry});
        }
    };
    if (m_order.lines == ArrayOrder::Lines::Rows) {
        keep(m_line, m_place, value);
    } else {
        keep(m_place, m_line, value);
    }
    if (m_order.symmetry != Symmetry::General && m_place != m_line) {
        keep(m_line, m_place, m_order.symmetry == Symmetry::Skew ? -value : value);
    }
    if (++m_place == m_order.lineLength) {
        m_place = startOf(++m_line);
    }
}

SourcePtr ArrayValues::matrix(const std::string& name, const Progress& progress) &&
{
    const bool isByRows = m_order.lines == ArrayOrder::Lines::Rows;
    const Index count = size() - m_order.skipped;
    const Index lines = m_order.symmetry == Symmetry::General ? count / m_order.lineLength : m_order.lineLength;
    const Index rows = isByRows ? lines : m_order.lineLength;
    const Index cols = isByRows ? m_order.lineLength : lines;
    requireReadableShape(name, rows, cols);
    if (!m_part.isWhole()) {
        return matrixOfEntries(name, rows, cols, std::move(m_own), progress);
    }
    m_values.erase(m_values.begin(), m_values.begin() + m_order.skipped);
    if (isByRows) {
        return std::make_shared<DenseSource>(name, Grid<double>(rows, cols, std::move(m_values)));
    }
    return std::make_shared<StoredArraySource>(name, rows, cols, std::move(m_values), m_order.symmetry);
}

} // namespace spamm
