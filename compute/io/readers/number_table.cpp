#include "compute/io/readers/number_table.h"

#include "compute/io/read_limits.h"
#include "compute/io/text/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

ArrayOrder byColumns(ArrayOrder order)
{
    order.lines = ArrayOrder::Lines::Columns;
    return order;
}

} // namespace

NumberTable::NumberTable(const Input& input, const ReadOptions& options) : m_input(input)
{
    Index room = 0;
    m_notes =
        readTextTable(input.stream(), options, input.progress(), [&](std::span<const double> values, Index width) {
            if (m_survey.rows() == 0) {
                const ArrayOrder order = options.foundOrder.value_or(ArrayOrder{.lineLength = width});
                m_values = {order, options.part};
                m_transposed = {byColumns(order), options.part};
            }
            if (const Index needed = m_values.size() + std::ssize(values); needed > room) {
                room = 2 * needed;
                requireRoomToRead(input.name(), static_cast<double>(room * ArrayValues::bytesPerEntry) /
                                                    static_cast<double>(options.part.parts));
                m_values.reserve(room);
            }
            m_survey.add(values, width);
            m_values.append(values);
            if (options.foundOrder) {
                m_transposed.append(values);
            }
        });
    if (m_survey.rows() == 0) {
        requireReadableShape(input.name(), 0, 0);
    }
}

void NumberTable::refuseTriplets() const
{
    if (m_survey.looksLikeTriplets()) {
        m_input.fail("the lines look like triplets of row, column and value; give --format triplets to read them so, "
                     "or --format table for a matrix of three columns (in the window: Read As)");
    }
}

OpenedSource NumberTable::rows(Index skippedLines) &&
{
    m_values.settle({.lineLength = m_survey.cols(), .skipped = skippedLines * m_survey.cols()});
    return {std::move(m_values).matrix(m_input.name(), m_input.progress()), std::move(m_notes)};
}

OpenedSource NumberTable::flattened(Index n, Index skippedValues) &&
{
    const ArrayOrder order{.lineLength = n, .skipped = skippedValues};
    const RowPart& part = m_input.options().part;
    if (part.isWhole()) {
        m_transposed = m_values;
    }
    m_values.settle(order);
    m_transposed.settle(byColumns(order));
    const SourcePtr matrix = std::move(m_values).matrix(m_input.name(), m_input.progress());
    const SourcePtr transposed = std::move(m_transposed).matrix(m_input.name(), m_input.progress());

    // A program that computes both triangles and prints every digit leaves them this far apart.
    constexpr double roundingNoise = 1e-12;
    const double tolerance =
        roundingNoise * std::max(std::abs(m_survey.head()[skippedValues]), m_survey.largestAfterFirst());
    std::vector<double> row(n);
    std::vector<double> column(n);
    for (Index i = 1; i < n; ++i) {
        m_input.progress().throwIfStopped();
        matrix->read({i, 0, 1, i}, row.data(), n);
        transposed->read({i, 0, 1, i}, column.data(), n);
        for (Index j = 0; j < i; ++j) {
            if (std::abs(row[j] - column[j]) > tolerance) {
                m_input.fail(fmt::format(
                    "this looks like the size {} and then the values of a matrix, which may go by rows or by columns, "
                    "and which is not symmetric: elements ({}, {}) and ({}, {}) differ; save a line for each row, or "
                    "give --format table for a single column",
                    n, i + 1, j + 1, j + 1, i + 1));
            }
        }
    }
    note(fmt::format("read as the size {} and then the values of a symmetric matrix", n));
    return {matrix, std::move(m_notes)};
}

} // namespace spamm
