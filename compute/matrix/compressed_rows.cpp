#include "compute/matrix/compressed_rows.h"

#include "compute/core/grid.h"
#include "compute/core/parallel.h"

#include <fmt/core.h>
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

namespace spamm {
namespace {

/// Visits (the part's counters, entry). The entries are cut into a part for each row of counters, and a thread takes
/// each.
template <typename Visit>
void forEachEntry(Grid<Index>& counters, std::span<const SparseEntry> entries, Symmetry symmetry,
                  const Progress& progress, const Visit& visit)
{
    constexpr Index entriesBetweenChecks = Index{1} << 16;
    const Index share = ceilDiv(std::ssize(entries), counters.rows());
    parallelFor(counters.rows(), [&](Index part) {
        const std::span<Index> own = counters.row(part);
        const Index end = std::min(std::ssize(entries), (part + 1) * share);
        for (Index first = part * share; first < end; first += entriesBetweenChecks) {
            progress.throwIfStopped();
            for (const SparseEntry& entry : entries.subspan(first, std::min(entriesBetweenChecks, end - first))) {
                visit(own, entry);
                if (symmetry != Symmetry::General && entry.row != entry.col) {
                    visit(own, mirrored(entry, symmetry));
                }
            }
        }
    });
}

} // namespace

SparseRow SparseRow::within(Index first, Index count) const
{
    const auto begin = std::ranges::lower_bound(cols, first);
    const auto end = std::lower_bound(begin, cols.end(), first + count);
    return {{begin, end}, values.subspan(begin - cols.begin(), end - begin)};
}

CompressedRows::CompressedRows(std::string_view name, Index rows, std::span<const SparseEntry> entries,
                               Symmetry symmetry, const Progress& progress)
{
    distribute(rows, entries, symmetry, progress);
    if (sortRows(progress)) {
        sumRepeats(name);
    }
}

void CompressedRows::distribute(Index rows, std::span<const SparseEntry> entries, Symmetry symmetry,
                                const Progress& progress)
{
    // A stable counting sort. Each part has counters for all rows, so there are only as many as the entries dwarf.
    const Index parts = std::clamp<Index>(std::ssize(entries) / (8 * rows + 1), 1, threadCount());
    Grid<Index> places(parts, rows);
    forEachEntry(places, entries, symmetry, progress,
                 [](std::span<Index> counts, const SparseEntry& entry) { ++counts[entry.row]; });
    m_starts.resize(rows + 1);
    Index total = 0;
    for (Index index = 0; index < rows; ++index) {
        for (Index part = 0; part < parts; ++part) {
            total += std::exchange(places(part, index), total);
        }
        m_starts[index + 1] = total;
    }
    m_columns = unfilledVector<std::int32_t>(total);
    m_values = unfilledVector<double>(total);
    forEachEntry(places, entries, symmetry, progress, [&](std::span<Index> next, const SparseEntry& entry) {
        const Index place = next[entry.row]++;
        m_columns[place] = entry.col;
        m_values[place] = entry.value;
    });
}

bool CompressedRows::sortRows(const Progress& progress)
{
    constexpr Index bandRows = 128;
    std::atomic<bool> untidy = false;
    parallelFor(ceilDiv(rows(), bandRows), progress, "Sorting entries", [&](Index band) {
        // A column above its place in the row, so that plain integers are sorted, and repeats keep their order.
        std::vector<std::uint64_t> keys;
        std::vector<double> unsorted;
        const hwy::Sorter sort;
        for (Index index = band * bandRows; index < std::min(rows(), (band + 1) * bandRows); ++index) {
            const auto [cols, values] = row(index);
            if (!std::ranges::is_sorted(cols)) {
                keys.resize(cols.size());
                for (std::size_t place = 0; place < cols.size(); ++place) {
                    keys[place] = static_cast<std::uint64_t>(cols[place]) << 32U | place;
                }
                sort(keys.data(), keys.size(), hwy::SortAscending());
                unsorted.assign(values.begin(), values.end());
                for (Index place = m_starts[index]; const std::uint64_t key : keys) {
                    m_columns[place] = static_cast<std::int32_t>(key >> 32U);
                    m_values[place++] = unsorted[static_cast<std::uint32_t>(key)];
                }
            }
            if (std::ranges::adjacent_find(cols) != cols.end() || std::ranges::count(values, 0.0) > 0) {
                untidy.store(true, std::memory_order_relaxed);
            }
        }
    });
    return untidy;
}

void CompressedRows::sumRepeats(std::string_view name)
{
    Index kept = 0;
    Index place = 0;
    for (Index index = 0; index < rows(); ++index) {
        for (const Index end = m_starts[index + 1]; place < end;) {
            const std::int32_t col = m_columns[place];
            double sum = 0.0;
            for (; place < end && m_columns[place] == col; ++place) {
                sum += m_values[place];
            }
            if (!std::isfinite(sum)) {
                throw InputError(
                    fmt::format("{}: the entries at row {}, column {} have no finite sum", name, index + 1, col + 1));
            }
            if (sum != 0.0) {
                m_columns[kept] = col;
                m_values[kept++] = sum;
            }
        }
        m_starts[index + 1] = kept;
    }
    m_columns.resize(kept);
    m_values.resize(kept);
}

} // namespace spamm
