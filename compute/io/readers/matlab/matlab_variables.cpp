#include "compute/io/readers/matlab/matlab_variables.h"

#include "compute/io/read_limits.h"
#include "compute/io/readers/matlab/matlab_arrays.h"
#include "compute/io/sparse_entries.h"

#include <algorithm>

namespace spamm {
namespace {

/// Negative for what is no index. That is no fault yet, since a list may have unused room at its end.
std::int32_t indexFrom(double number, Index base)
{
    return isIndex(number) ? static_cast<std::int32_t>(static_cast<Index>(number) - base) : -1;
}

} // namespace

SourcePtr readFullVariable(MatlabBytes& bytes, const StoredNumbers& numbers, std::span<const Index> shape,
                           const std::string& source, std::string_view subscript)
{
    bytes.require(numbers.count == elementCountOf(shape));
    SliceValues slice(source, shape, subscript, bytes.input().options().part);
    bytes.forEachRun(numbers, [&](Index, std::span<const double> values) { slice.append(values); });
    return std::move(slice).matrix(bytes.input().progress());
}

ListedEntries::ListedEntries(MatlabBytes& bytes, const StoredNumbers& rows, Index base, std::string source)
    : m_bytes(bytes), m_source(std::move(source)), m_listed(rows.count)
{
    const RowPart& part = bytes.input().options().part;
    requireRoomToRead(m_source, static_cast<double>(ceilDiv(rows.count, part.parts) * EntryList::bytesPerEntry));
    m_entries.reserve(rows.count / part.parts);
    bytes.forEachRun(rows, [&](Index place, std::span<const double> numbers) {
        for (const double number : numbers) {
            if (const std::int32_t row = indexFrom(number, base); row < 0 || part.hasInTurn(row)) {
                m_entries.add({row, 0, static_cast<double>(place)});
            }
            ++place;
        }
    });
}

template <typename Take>
void ListedEntries::pickFrom(const StoredNumbers& numbers, const Take& take)
{
    m_bytes.require(numbers.count >= m_listed);
    Index entry = 0;
    m_bytes.forEachRun(numbers, [&](Index first, std::span<const double> run) {
        for (; entry < m_entries.size() && static_cast<Index>(m_entries.values[entry]) < first + std::ssize(run);
             ++entry) {
            take(entry, run[static_cast<Index>(m_entries.values[entry]) - first]);
        }
    });
}

void ListedEntries::readColumns(const StoredNumbers& columns)
{
    pickFrom(columns, [this](Index entry, double number) { m_entries.cols[entry] = indexFrom(number, 1); });
}

Index ListedEntries::readStartsOfColumns(const StoredNumbers& starts)
{
    Index entry = 0;
    double last = 0.0;
    m_bytes.forEachRun(starts, [&](Index next, std::span<const double> run) {
        for (const double start : run) {
            m_bytes.require(start >= last && start <= static_cast<double>(next == 0 ? 0 : m_listed));
            for (; entry < m_entries.size() && m_entries.values[entry] < start; ++entry) {
                m_entries.cols[entry] = static_cast<std::int32_t>(next - 1);
            }
            last = start;
            ++next;
        }
    });
    m_entries.rows.resize(entry);
    m_entries.cols.resize(entry);
    m_entries.values.resize(entry);
    return m_listed = static_cast<Index>(last);
}

void ListedEntries::readValues(const StoredNumbers& values)
{
    pickFrom(values, [this](Index entry, double value) {
        requireFiniteElement(value, m_entries.rows[entry], m_entries.cols[entry], m_source);
        m_entries.values[entry] = value;
    });
}

SourcePtr ListedEntries::matrix(Index rows, Index cols) &&
{
    const auto areBelow = [](const UnfilledVector<std::int32_t>& indices, Index end) {
        return std::ranges::all_of(indices, [end](std::int32_t index) { return index >= 0 && index < end; });
    };
    m_bytes.require(areBelow(m_entries.rows, rows) && areBelow(m_entries.cols, cols));
    return matrixOfEntries(m_source, rows, cols, std::move(m_entries), m_bytes.input().progress());
}

} // namespace spamm
