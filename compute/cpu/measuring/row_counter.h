#pragma once

#include "compute/cpu/kernels.h"

#include <functional>
#include <vector>

namespace spamm::cpu {

/// Which columns each row of a map has, in words of 64.
SparseGrid<std::uint64_t> columnBitsOf(const SparseGrid<double>& map);

/// What one threshold keeps and skips in a tile row of C.
struct CountedRow {
    Index valid = 0;
    SquareSum squares; ///< Of the bounds.

    /// The cells that are not zero. They may be missing where no map is wanted.
    SparseLine<std::int32_t> workload;
    SparseLine<double> bounds;
};

/// One thread's sums for up to countedRows rows of C. Rows that have most of their l in common, as neighbours in a
/// matrix with decay do, share the lanes of a vector. Scattered rows go one by one. The choice depends on the patterns
/// alone, so that the sums have one order at every threshold.
class RowCounter {
public:
    RowCounter(const SparseGrid<double>& a, const SparseGrid<double>& b, const SparseGrid<std::uint64_t>& bitsOfB,
               double threshold, bool wantsMaps, bool upperTriangle);

    /// What `visit` gets is good until it returns.
    void count(const Interval& rows, const std::function<void(Index row, const CountedRow&)>& visit);

private:
    /// Merges the rows of a. Returns whether they fill enough of the lanes.
    bool listSteps(const Interval& rows);
    void countInLanes();
    CountedRow rowInLane(Index lane);
    CountedRow countAlone(Index row);

    void mark(Index l);
    void listMarkedColumns();

    /// Fills `cells` with the value of each of the listed columns.
    template <typename T, typename ValueAt>
    void gather(RowCells<T>& cells, const ValueAt& valueAt) const;

    /// From the gathered cells.
    void addMaps(CountedRow& counted);

    const SparseGrid<double>& m_a;
    const SparseGrid<double>& m_b;
    const SparseGrid<std::uint64_t>& m_bitsOfB;
    double m_threshold;
    bool m_wantsMaps;
    bool m_upperTriangle;

    std::vector<std::uint64_t> m_marks;
    std::vector<std::int32_t> m_markedWords;
    std::vector<std::int32_t> m_columns; ///< Those that have a product, ascending.

    std::vector<CountedStep> m_steps;
    HostBuffer m_inLanes; ///< A CountedColumn for each column. Only those that have a product are ever touched.

    /// For a row alone, and all zeros in between.
    std::vector<std::int32_t> m_valid;
    std::vector<double> m_bounds;

    RowCells<std::int32_t> m_cellsOfWorkload;
    RowCells<double> m_cellsOfBounds;
};

} // namespace spamm::cpu
