#include "compute/cpu/measuring/product_counter.h"

#include "compute/cpu/measuring/row_counter.h"

#include <atomic>
#include <optional>

namespace spamm::cpu {
namespace {

template <typename T>
RowCells<T> copyOf(const SparseLine<T>& line)
{
    return {{line.cols.begin(), line.cols.end()}, {line.values.begin(), line.values.end()}};
}

/// What the rows have found. Each is written by one thread.
class Findings {
public:
    Findings(Index rows, CutMaps wanted, Index mostCells)
        : m_valid(rows),
          m_squares(rows),
          m_workload(wanted == CutMaps::None ? 0 : rows),
          m_bounds(wanted == CutMaps::WorkloadAndBounds ? rows : 0),
          m_mostCells(mostCells)
    {
    }

    void add(Index row, const CountedRow& counted)
    {
        m_valid[row] = counted.valid;
        m_squares[row] = counted.squares;
        if (!m_workload.empty() && takeRoomFor(counted.workload.size())) {
            m_workload[row] = copyOf(counted.workload);
        }
        if (!m_bounds.empty() && takeRoomFor(counted.bounds.size())) {
            m_bounds[row] = copyOf(counted.bounds);
        }
    }

    Index cells() const { return m_cells; }

    WorkloadMaps intoMaps(Index cols) &&
    {
        SquareSum total;
        for (const SquareSum& ofRow : m_squares) {
            total.add(ofRow);
        }
        WorkloadMaps maps{std::move(m_valid), total.root(), {}, {}};
        if (!m_workload.empty()) {
            maps.workload = {std::move(m_workload), cols};
        }
        if (!m_bounds.empty()) {
            maps.bounds = {std::move(m_bounds), cols};
        }
        return maps;
    }

private:
    bool takeRoomFor(Index cells) { return m_cells.fetch_add(cells) + cells <= m_mostCells; }

    std::vector<Index> m_valid;
    std::vector<SquareSum> m_squares;
    std::vector<RowCells<std::int32_t>> m_workload;
    std::vector<RowCells<double>> m_bounds;
    Index m_mostCells;
    std::atomic<Index> m_cells = 0;
};

} // namespace

ProductCounter::ProductCounter(const SparseGrid<double>& a, const SparseGrid<double>& b, bool upperTriangle)
    : m_a(a), m_b(b), m_bitsOfB(columnBitsOf(b)), m_upperTriangle(upperTriangle)
{
}

WorkloadMaps ProductCounter::count(double threshold, CutMaps wanted, Index mostCells,
                                   const std::function<void(Index)>& refuse, const Progress& progress) const
{
    std::vector<Interval> groups;
    for (Index row = 0; row < m_a.rows(); ++row) {
        if (m_a.row(row).size() > 0 && (groups.empty() || groups.back().end() <= row)) {
            groups.push_back({row, std::min(countedRows, m_a.rows() - row)});
        }
    }
    Findings findings(m_a.rows(), wanted, mostCells);
    std::vector<std::optional<RowCounter>> ofThreads(threadCount());
    parallelFor(std::ssize(groups), progress, "Counting valid products", [&](Index task) {
        std::optional<RowCounter>& mine = ofThreads[threadIndex()];
        RowCounter& counter =
            mine ? *mine : mine.emplace(m_a, m_b, m_bitsOfB, threshold, wanted != CutMaps::None, m_upperTriangle);
        counter.count(groups[task], [&](Index row, const CountedRow& counted) { findings.add(row, counted); });
    });
    if (findings.cells() > mostCells) {
        refuse(findings.cells());
    }
    return std::move(findings).intoMaps(m_b.cols());
}

WorkloadMaps ProductCounter::count(double threshold, CutMaps wanted, const Progress& progress) const
{
    // A cell is held twice while the rows are joined.
    constexpr Index bytesPerCell = 2 * (sizeof(std::int32_t) + sizeof(double));
    const Index room = wanted == CutMaps::None ? 0 : availableHostBytes();
    const auto refuse = [room](Index cells) { requireRoom("the workload map", cells * bytesPerCell, room, "host"); };
    return count(threshold, wanted, room / bytesPerCell, refuse, progress);
}

} // namespace spamm::cpu
