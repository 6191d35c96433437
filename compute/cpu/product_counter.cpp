#include "compute/cpu/product_counter.h"

#include "compute/core/norm.h"
#include "compute/cpu/bits.h"
#include "compute/cpu/kernels.h"

#include <atomic>
#include <optional>

namespace spamm::cpu {
namespace {

constexpr Index wordBits = 64;

SparseGrid<std::uint64_t> bitsOf(const SparseGrid<double>& map)
{
    std::vector<Index> starts(map.rows() + 1);
    UnfilledVector<std::int32_t> words;
    UnfilledVector<std::uint64_t> bits;
    for (Index row = 0; row < map.rows(); ++row) {
        for (const Index col : map.row(row).cols) {
            if (std::ssize(words) == starts[row] || words.back() != col / wordBits) {
                words.push_back(static_cast<std::int32_t>(col / wordBits));
                bits.push_back(0);
            }
            bits.back() |= std::uint64_t{1} << (col % wordBits);
        }
        starts[row + 1] = std::ssize(words);
    }
    return {ceilDiv(map.cols(), wordBits), std::move(starts), std::move(words), std::move(bits)};
}

/// One thread's sums for countedRows rows of C. Only the columns that have a product are ever touched.
class RowGroup {
public:
    RowGroup(const SparseGrid<double>& a, const SparseGrid<double>& b, const SparseGrid<std::uint64_t>& bitsOfB)
        : m_a(a), m_b(b), m_bitsOfB(bitsOfB), m_sums(b.cols() * Index{sizeof(CountedColumn)}), m_inUse(bitsOfB.cols())
    {
    }

    void count(const Interval& rows, double threshold)
    {
        listSteps(rows);
        std::ranges::sort(m_wordsInUse);
        m_columns.clear();
        for (const Index word : m_wordsInUse) {
            forEachBit(std::exchange(m_inUse[word], 0), [&](Index bit) {
                m_columns.push_back(static_cast<std::int32_t>(word * wordBits + bit));
                m_sums.as<CountedColumn>()[m_columns.back()] = {};
            });
        }
        m_wordsInUse.clear();
        kernels().countValid(m_steps, threshold, m_sums.as<CountedColumn>());
    }

    /// The cells of one of the rows that are not zero. Good until the next call for that type.
    template <typename T>
    SparseLine<T> cells(std::array<T, countedRows> CountedColumn::* field, Index row)
    {
        auto& [cols, values] = std::get<RowCells<T>>(m_cells);
        cols.resize(std::max(cols.size(), m_columns.size()));
        values.resize(cols.size());
        Index count = 0;
        for (const std::int32_t col : m_columns) {
            const T value = (m_sums.as<CountedColumn>()[col].*field)[row];
            cols[count] = col;
            values[count] = value;
            count += value != 0 ? 1 : 0;
        }
        return {std::span(cols).first(count), std::span(values).first(count)};
    }

private:
    /// Merges the rows of a, and marks the columns that they reach.
    void listSteps(const Interval& rows)
    {
        constexpr Index none = std::numeric_limits<Index>::max();
        const std::span<const Index> ends = m_a.starts().subspan(rows.first + 1, rows.count);
        std::array<Index, countedRows> next{};
        std::ranges::copy(m_a.starts().subspan(rows.first, rows.count), next.begin());
        m_steps.clear();
        for (Index l = -1; l != none;) {
            CountedStep step;
            Index following = none;
            for (Index row = 0; row < rows.count; ++row) {
                if (next[row] < ends[row] && m_a.columns()[next[row]] == l) {
                    step.a[row] = m_a.values()[next[row]++];
                }
                following = std::min(following, next[row] < ends[row] ? Index{m_a.columns()[next[row]]} : none);
            }
            if (l >= 0 && m_b.row(l).size() > 0) {
                step.b = m_b.row(l);
                m_steps.push_back(step);
                mark(m_bitsOfB.row(l));
            }
            l = following;
        }
    }

    void mark(const SparseLine<std::uint64_t>& words)
    {
        for (Index at = 0; at < words.size(); ++at) {
            if (m_inUse[words.cols[at]] == 0) {
                m_wordsInUse.push_back(words.cols[at]);
            }
            m_inUse[words.cols[at]] |= words.values[at];
        }
    }

    const SparseGrid<double>& m_a;
    const SparseGrid<double>& m_b;
    const SparseGrid<std::uint64_t>& m_bitsOfB;
    HostBuffer m_sums;
    std::vector<std::uint64_t> m_inUse;
    std::vector<std::int32_t> m_wordsInUse;
    std::vector<std::int32_t> m_columns;
    std::vector<CountedStep> m_steps;
    std::tuple<RowCells<std::int64_t>, RowCells<double>> m_cells;
};

template <typename T, typename From>
void copyInto(RowCells<T>& row, const SparseLine<From>& line)
{
    row.cols.assign(line.cols.begin(), line.cols.end());
    row.values.resize(line.size());
    std::ranges::transform(line.values, row.values.begin(), [](From value) { return static_cast<T>(value); });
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

    void add(Index row, const SparseLine<std::int64_t>& valid, const SparseLine<double>& bounds)
    {
        m_valid[row] = std::reduce(valid.values.begin(), valid.values.end());
        SquareSum squares;
        for (const double bound : bounds.values) {
            squares.add(bound);
        }
        m_squares[row] = squares;
        if (!m_workload.empty() && (m_cells += valid.size()) <= m_mostCells) {
            copyInto(m_workload[row], valid);
        }
        if (!m_bounds.empty() && (m_cells += bounds.size()) <= m_mostCells) {
            copyInto(m_bounds[row], bounds);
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
    std::vector<Index> m_valid;
    std::vector<SquareSum> m_squares;
    std::vector<RowCells<std::int32_t>> m_workload;
    std::vector<RowCells<double>> m_bounds;
    Index m_mostCells;
    std::atomic<Index> m_cells = 0;
};

} // namespace

ProductCounter::ProductCounter(const SparseGrid<double>& a, const SparseGrid<double>& b)
    : m_a(a), m_b(b), m_bitsOfB(bitsOf(b))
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
    std::vector<std::optional<RowGroup>> ofThreads(threadCount());
    parallelFor(std::ssize(groups), progress, "Counting valid products", [&](Index task) {
        std::optional<RowGroup>& mine = ofThreads[threadIndex()];
        RowGroup& group = mine ? *mine : mine.emplace(m_a, m_b, m_bitsOfB);
        group.count(groups[task], positiveThreshold(threshold));
        for (Index row = 0; row < groups[task].count; ++row) {
            findings.add(groups[task].first + row, group.cells(&CountedColumn::valid, row),
                         group.cells(&CountedColumn::bounds, row));
        }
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
