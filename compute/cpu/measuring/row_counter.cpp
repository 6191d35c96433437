#include "compute/cpu/measuring/row_counter.h"

#include "compute/cpu/bits.h"

namespace spamm::cpu {
namespace {

constexpr Index wordBits = 64;

/// The rows of b that a scattered row of a meets lie anywhere in memory. The processor follows a long one by itself.
void prefetch(const SparseLine<double>& line)
{
    constexpr Index mostCells = 256;
    for (Index at = 0; at < std::min(line.size(), mostCells); at += cacheLineBytes / Index{sizeof(double)}) {
        __builtin_prefetch(&line.cols[at]);
        __builtin_prefetch(&line.values[at]);
    }
}

/// Returns the number of valid products. `valid` is only written if it is to be `Mapped`.
template <bool Mapped>
Index addRow(double ofA, const SparseLine<double> ofB, double threshold, std::span<std::int32_t> valid, double* bounds)
{
    Index count = 0;
    for (Index at = 0; at < ofB.size(); ++at) {
        const double product = ofA * ofB.values[at];
        // A mask, as the processor cannot predict a branch here.
        const Index isValid = product >= threshold ? 1 : 0;
        bounds[ofB.cols[at]] += std::bit_cast<double>(std::bit_cast<Index>(product) & (isValid - 1));
        count += isValid;
        if constexpr (Mapped) {
            valid[ofB.cols[at]] += static_cast<std::int32_t>(isValid);
        }
    }
    return count;
}

/// `cells` has a value for each of the columns.
template <typename T>
SparseLine<T> withoutZeros(RowCells<T>& cells, std::span<const std::int32_t> columns)
{
    cells.cols.resize(columns.size());
    Index count = 0;
    for (Index at = 0; at < std::ssize(columns); ++at) {
        const T value = cells.values[at];
        cells.cols[count] = columns[at];
        cells.values[count] = value;
        count += value != 0 ? 1 : 0;
    }
    return {std::span(cells.cols).first(count), std::span(cells.values).first(count)};
}

} // namespace

SparseGrid<std::uint64_t> columnBitsOf(const SparseGrid<double>& map)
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

RowCounter::RowCounter(const SparseGrid<double>& a, const SparseGrid<double>& b,
                       const SparseGrid<std::uint64_t>& bitsOfB, double threshold, bool wantsMaps, bool upperTriangle)
    : m_a(a),
      m_b(b),
      m_bitsOfB(bitsOfB),
      m_threshold(positiveThreshold(threshold)),
      m_wantsMaps(wantsMaps),
      m_upperTriangle(upperTriangle),
      m_marks(bitsOfB.cols())
{
}

void RowCounter::count(const Interval& rows, const std::function<void(Index row, const CountedRow&)>& visit)
{
    const bool inLanes = listSteps(rows);
    if (inLanes) {
        countInLanes();
    }
    for (Index row = rows.first; row < rows.end(); ++row) {
        visit(row, inLanes ? rowInLane(row - rows.first) : countAlone(row));
    }
}

bool RowCounter::listSteps(const Interval& rows)
{
    constexpr Index none = std::numeric_limits<Index>::max();
    const std::span<const Index> ends = m_a.starts().subspan(rows.first + 1, rows.count);
    std::array<Index, countedRows> next{};
    std::ranges::copy(m_a.starts().subspan(rows.first, rows.count), next.begin());
    const auto nextStepOf = [&](Index lane) {
        return next[lane] < ends[lane] ? Index{m_a.columns()[next[lane]]} : none;
    };

    m_steps.clear();
    Index products = 0;
    Index vectors = 0;
    for (;;) {
        CountedStep step{.l = none};
        for (Index lane = 0; lane < rows.count; ++lane) {
            step.l = std::min(step.l, nextStepOf(lane));
        }
        if (step.l == none) {
            return products > 3 * vectors;
        }
        step.b = m_upperTriangle ? m_b.row(step.l).within(rows.first, m_b.cols()) : m_b.row(step.l);
        for (Index lane = 0; lane < rows.count; ++lane) {
            if (nextStepOf(lane) == step.l) {
                step.a[lane] = m_a.values()[next[lane]++];
                products += step.b.size();
            }
        }
        vectors += step.b.size();
        if (step.b.size() > 0) {
            m_steps.push_back(step);
        }
    }
}

void RowCounter::countInLanes()
{
    if (m_inLanes.bytes() == 0) {
        m_inLanes = HostBuffer(m_b.cols() * Index{sizeof(CountedColumn)});
    }
    for (const CountedStep& step : m_steps) {
        mark(step.l);
    }
    listMarkedColumns();
    for (const std::int32_t col : m_columns) {
        m_inLanes.as<CountedColumn>()[col] = {};
    }
    kernels().countValid(m_steps, m_threshold, m_inLanes.as<CountedColumn>());
}

CountedRow RowCounter::rowInLane(Index lane)
{
    const CountedColumn* sums = m_inLanes.as<CountedColumn>();
    gather(m_cellsOfWorkload, [=](Index col) { return static_cast<std::int32_t>(sums[col].valid[lane]); });
    gather(m_cellsOfBounds, [=](Index col) { return sums[col].bounds[lane]; });
    CountedRow counted;
    counted.valid = std::accumulate(m_cellsOfWorkload.values.begin(), m_cellsOfWorkload.values.end(), Index{0});
    counted.squares = kernels().sumSquares(m_cellsOfBounds.values);
    if (m_wantsMaps) {
        addMaps(counted);
    }
    return counted;
}

CountedRow RowCounter::countAlone(Index row)
{
    m_valid.resize(m_wantsMaps ? m_b.cols() : 0);
    m_bounds.resize(m_b.cols());
    const SparseLine<double> ofA = m_a.row(row);
    const auto add = m_wantsMaps ? addRow<true> : addRow<false>;
    CountedRow counted;
    Index products = 0;
    for (Index at = 0; at < ofA.size(); ++at) {
        prefetch(m_b.row(ofA.cols[std::min(at + 1, ofA.size() - 1)]));
        counted.valid += add(ofA.values[at], m_b.row(ofA.cols[at]), m_threshold, m_valid, m_bounds.data());
        products += m_b.row(ofA.cols[at]).size();
    }

    // Where the products are many, a pass over all columns is quicker than finding theirs.
    constexpr Index columnsPerProduct = 16;
    const bool passesOverAll = columnsPerProduct * products >= m_b.cols();
    if (passesOverAll) {
        counted.squares = kernels().sumSquares(m_bounds);
        if (!m_wantsMaps) {
            std::ranges::fill(m_bounds, 0.0);
            return counted;
        }
    }
    for (const Index l : ofA.cols) {
        mark(l);
    }
    listMarkedColumns();
    gather(m_cellsOfBounds, [this](Index col) { return std::exchange(m_bounds[col], 0.0); });
    if (!passesOverAll) {
        counted.squares = kernels().sumSquares(m_cellsOfBounds.values);
    }
    if (m_wantsMaps) {
        gather(m_cellsOfWorkload, [this](Index col) { return std::exchange(m_valid[col], 0); });
        addMaps(counted);
    }
    return counted;
}

void RowCounter::mark(Index l)
{
    const SparseLine<std::uint64_t> words = m_bitsOfB.row(l);
    for (Index at = 0; at < words.size(); ++at) {
        if (m_marks[words.cols[at]] == 0) {
            m_markedWords.push_back(words.cols[at]);
        }
        m_marks[words.cols[at]] |= words.values[at];
    }
}

void RowCounter::listMarkedColumns()
{
    std::ranges::sort(m_markedWords);
    m_columns.clear();
    for (const Index word : m_markedWords) {
        forEachBit(std::exchange(m_marks[word], 0),
                   [&](Index bit) { m_columns.push_back(static_cast<std::int32_t>(word * wordBits + bit)); });
    }
    m_markedWords.clear();
}

template <typename T, typename ValueAt>
void RowCounter::gather(RowCells<T>& cells, const ValueAt& valueAt) const
{
    cells.values.resize(m_columns.size());
    std::ranges::transform(m_columns, cells.values.begin(), valueAt);
}

void RowCounter::addMaps(CountedRow& counted)
{
    counted.workload = withoutZeros(m_cellsOfWorkload, m_columns);
    counted.bounds = withoutZeros(m_cellsOfBounds, m_columns);
}

} // namespace spamm::cpu
