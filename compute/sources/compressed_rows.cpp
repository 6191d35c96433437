#include "compute/sources/compressed_rows.h"

#include "compute/core/grid.h"
#include "compute/core/sort.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>

namespace spamm {
namespace {

constexpr SparseEntry mirrored(const SparseEntry& entry, Symmetry symmetry)
{
    return {entry.col, entry.row, symmetry == Symmetry::Skew ? -entry.value : entry.value};
}

template <typename T>
void release(UnfilledVector<T>& vector, const Interval& part)
{
    releasePages(vector.data() + part.first, part.count * sizeof(T));
}

enum class Afterwards { Keep, Release };

/// Visits (the part's counters, entry). The entries are cut into a part for each row of counters, and a thread takes
/// each.
template <typename Visit>
void forEachEntry(Grid<Index>& counters, EntryList& entries, Symmetry symmetry, Afterwards afterwards,
                  const Progress& progress, const Visit& visit)
{
    constexpr Index entriesPerStep = Index{1} << 20;
    const Index share = ceilDiv(entries.size(), counters.rows());
    parallelFor(counters.rows(), [&](Index part) {
        const std::span<Index> own = counters.row(part);
        const Index end = std::min(entries.size(), (part + 1) * share);
        for (Index first = part * share; first < end; first += entriesPerStep) {
            progress.throwIfStopped();
            const Interval step{first, std::min(entriesPerStep, end - first)};
            for (Index at = step.first; at < step.end(); ++at) {
                const SparseEntry entry = entries[at];
                visit(own, entry);
                if (symmetry != Symmetry::General && entry.row != entry.col) {
                    visit(own, mirrored(entry, symmetry));
                }
            }
            if (afterwards == Afterwards::Release) {
                release(entries.rows, step);
                release(entries.cols, step);
                release(entries.values, step);
            }
        }
    });
}

bool areInRows(const EntryList& entries, Symmetry symmetry)
{
    return symmetry == Symmetry::General && std::ranges::is_sorted(entries.rows);
}

/// A stable counting sort by row.
SparseGrid<double> inRows(Index rows, Index cols, EntryList entries, Symmetry symmetry, const Progress& progress)
{
    // Each part has counters for all rows, so there are only as many as the entries dwarf.
    const Index parts = std::clamp<Index>(entries.size() / (8 * rows + 1), 1, threadCount());
    Grid<Index> places(parts, rows);
    forEachEntry(places, entries, symmetry, Afterwards::Keep, progress,
                 [](std::span<Index> counts, const SparseEntry& entry) { ++counts[entry.row]; });
    std::vector<Index> starts(rows + 1);
    Index total = 0;
    for (Index index = 0; index < rows; ++index) {
        for (Index part = 0; part < parts; ++part) {
            total += std::exchange(places(part, index), total);
        }
        starts[index + 1] = total;
    }
    if (areInRows(entries, symmetry)) {
        return {cols, std::move(starts), std::move(entries.cols), std::move(entries.values)};
    }
    auto columns = unfilledVector<std::int32_t>(total);
    auto values = unfilledVector<double>(total);
    forEachEntry(places, entries, symmetry, Afterwards::Release, progress,
                 [&](std::span<Index> next, const SparseEntry& entry) {
                     const Index place = next[entry.row]++;
                     columns[place] = entry.col;
                     values[place] = entry.value;
                 });
    return {cols, std::move(starts), std::move(columns), std::move(values)};
}

bool spansBothTriangles(const EntryList& entries)
{
    return !std::ranges::equal(entries.rows, entries.cols, std::greater_equal()) &&
           !std::ranges::equal(entries.rows, entries.cols, std::less_equal());
}

/// One entry of each mirrored pair.
EntryList withoutMirrors(const SparseGrid<double>& given, Symmetry symmetry, std::string_view name)
{
    EntryList entries;
    entries.reserve(given.count());
    for (std::int32_t index = 0; index < given.rows(); ++index) {
        const SparseRow row = given.row(index);
        for (Index at = 0; at < row.size(); ++at) {
            const SparseEntry entry{index, row.cols[at], row.values[at]};
            const double stored = given(entry.col, entry.row);
            if (entry.value != 0.0 && stored != 0.0 && stored != mirrored(entry, symmetry).value) {
                throw InputError(fmt::format("{0}: entry ({1}, {2}) is {3} and entry ({2}, {1}) is {4}, against the "
                                             "declared symmetry; declare the matrix general",
                                             name, entry.row + 1, entry.col + 1, entry.value, stored));
            }
            if (stored == 0.0 || (entry.value != 0.0 && entry.row >= entry.col)) {
                entries.add(entry);
            }
        }
    }
    return entries;
}

class RowSorter {
public:
    void sort(std::span<std::int32_t> cols, std::span<double> values)
    {
        m_keys.resize(cols.size());
        for (std::size_t place = 0; place < cols.size(); ++place) {
            m_keys[place] = static_cast<std::uint64_t>(cols[place]) << 32U | place;
        }
        sortAscending(m_keys);
        m_unsorted.assign(values.begin(), values.end());
        for (std::size_t place = 0; place < cols.size(); ++place) {
            cols[place] = static_cast<std::int32_t>(m_keys[place] >> 32U);
            values[place] = m_unsorted[static_cast<std::uint32_t>(m_keys[place])];
        }
    }

private:
    /// A column above its place in the row, so that plain integers are sorted, and repeats keep their order.
    std::vector<std::uint64_t> m_keys;
    std::vector<double> m_unsorted;
};

/// Leaves each sum in the last of its places, and NaN in the others.
void sumRepeats(std::span<const std::int32_t> cols, std::span<double> values, std::string_view name, Index row)
{
    for (std::size_t place = 1; place < cols.size(); ++place) {
        if (cols[place] == cols[place - 1]) {
            values[place] += std::exchange(values[place - 1], NAN);
            if (!std::isfinite(values[place])) {
                throw InputError(fmt::format("{}: the entries at row {}, column {} have no finite sum", name, row + 1,
                                             cols[place] + 1));
            }
        }
    }
}

template <typename T>
void moveToEnd(UnfilledVector<T>& from, UnfilledVector<T>& to)
{
    to.resize(to.size() + from.size());
    std::ranges::copy_backward(from, to.end());
    from.clear();
}

} // namespace

void EntryList::reserve(Index count)
{
    reserveLarge(rows, count);
    reserveLarge(cols, count);
    reserveLarge(values, count);
}

void EntryList::take(EntryList& other)
{
    moveToEnd(other.rows, rows);
    moveToEnd(other.cols, cols);
    moveToEnd(other.values, values);
}

void tidy(SparseGrid<double>& entries, std::string_view name, const Progress& progress)
{
    const auto isErased = [](double value) { return std::isnan(value); };
    constexpr Index bandRows = 128;
    std::atomic<bool> hasGaps = false;
    parallelFor(ceilDiv(entries.rows(), bandRows), progress, "Sorting entries", [&](Index band) {
        RowSorter sorter;
        for (Index row = band * bandRows; row < std::min(entries.rows(), (band + 1) * bandRows); ++row) {
            const std::span<std::int32_t> cols = entries.columnsOf(row);
            const std::span<double> values = entries.valuesOf(row);
            if (std::ranges::adjacent_find(cols, std::greater_equal()) != cols.end()) {
                sorter.sort(cols, values);
                sumRepeats(cols, values, name, row);
            }
            if (std::ranges::any_of(values, isErased)) {
                hasGaps.store(true, std::memory_order_relaxed);
            }
        }
    });
    if (hasGaps) {
        entries.eraseIf(isErased);
    }
}

Index bytesToCompress(const EntryList& entries, Symmetry symmetry)
{
    if (areInRows(entries, symmetry)) {
        return 0;
    }
    return entries.size() * bytesPerStoredEntry * (symmetry == Symmetry::General ? 1 : 2);
}

SparseGrid<double> compressed(std::string_view name, Index rows, Index cols, EntryList entries, Symmetry symmetry,
                              const Progress& progress)
{
    const auto tidyRows = [&](EntryList list, Symmetry applied) {
        SparseGrid<double> grid = inRows(rows, cols, std::move(list), applied, progress);
        tidy(grid, name, progress);
        return grid;
    };
    if (symmetry == Symmetry::General || !spansBothTriangles(entries)) {
        return tidyRows(std::move(entries), symmetry);
    }
    EntryList halves = withoutMirrors(tidyRows(std::move(entries), Symmetry::General), symmetry, name);
    return tidyRows(std::move(halves), symmetry);
}

} // namespace spamm
