#pragma once

#include "compute/device/workload.h"

#include <functional>

namespace spamm::cpu {

/// Counts the valid products of two maps, row by row as a sparse product does. The maps must outlive it. May be called
/// from many threads at once.
class ProductCounter {
public:
    /// With `upperTriangle`, products below the diagonal may be left out.
    ProductCounter(const SparseGrid<double>& a, const SparseGrid<double>& b, bool upperTriangle = false);

    /// The maps may have `mostCells` cells together. Beyond that they are only counted, and `refuse` gets their number,
    /// and must throw.
    WorkloadMaps count(double threshold, CutMaps wanted, Index mostCells, const std::function<void(Index)>& refuse,
                       const Progress& progress) const;

    /// As WorkloadCounter::count.
    WorkloadMaps count(double threshold, CutMaps wanted, const Progress& progress) const;

private:
    const SparseGrid<double>& m_a;
    const SparseGrid<double>& m_b;
    SparseGrid<std::uint64_t> m_bitsOfB; ///< Which columns each row has, in words of 64.
    bool m_upperTriangle;
};

} // namespace spamm::cpu
