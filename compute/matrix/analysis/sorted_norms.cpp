#include "compute/matrix/analysis/sorted_norms.h"

#include "compute/core/sort.h"

namespace spamm {

SortedNorms::SortedNorms(std::vector<Index> starts, UnfilledVector<double> norms, const Progress& progress)
    : m_starts(std::move(starts)), m_norms(std::move(norms))
{
    constexpr Index linesPerTask = 16;
    parallelFor(ceilDiv(lines(), linesPerTask), progress, "Sorting the norms", [&](Index task) {
        for (Index line = task * linesPerTask; line < std::min(lines(), (task + 1) * linesPerTask); ++line) {
            sortDescending(std::span(m_norms).subspan(m_starts[line], m_starts[line + 1] - m_starts[line]));
        }
    });
}

SortedNorms SortedNorms::ofRows(const SparseGrid<double>& map, const Progress& progress)
{
    auto norms = unfilledVector<double>(map.count());
    map.forEachRow([&](Index row) { std::ranges::copy(map.row(row).values, norms.begin() + map.starts()[row]); });
    return {{map.starts().begin(), map.starts().end()}, std::move(norms), progress};
}

SortedNorms SortedNorms::ofColumns(const SparseGrid<double>& map, const Progress& progress)
{
    std::vector<Index> starts(map.cols() + 1);
    for (const std::int32_t col : map.columns()) {
        ++starts[col + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    // A thread takes a strip of columns. It searches every row for it, so short rows are worth few strips.
    const Index strips = std::clamp<Index>(map.count() / (16 * map.rows() + 1), 1, Index{4} * threadCount());
    const Index width = ceilDiv(map.cols(), strips);
    auto norms = unfilledVector<double>(map.count());
    std::vector<Index> next = starts;
    parallelFor(strips, progress.silent(), {}, [&](Index strip) {
        for (Index row = 0; row < map.rows(); ++row) {
            const SparseLine<double> part = map.row(row).within(strip * width, width);
            for (Index at = 0; at < part.size(); ++at) {
                norms[next[part.cols[at]]++] = part.values[at];
            }
        }
    });
    return {std::move(starts), std::move(norms), progress};
}

} // namespace spamm
