#pragma once

#include "compute/matrix/analysis/analysis.h"
#include "compute/mpi/spread_device.h"

namespace spamm {

/// Stage 2 for two matrices on a SpreadDevice. Each rank counts the products of its own rows, so all make each call
/// together.
class SpreadAnalysis final : public ProductCounts {
public:
    /// `total` counts the products of the matrices before they were filled up to squares.
    SpreadAnalysis(const mpi::SpreadDevice& device, const DeviceMatrix& a, const DeviceMatrix& b, Index total,
                   const Progress& progress);

    Index positive() const override { return m_positive; }
    double largest() const override { return m_largest; }
    Index countValid(double threshold) const override { return m_ranks.sum(m_own.countValid(threshold)); }
    double nthLargest(Index rank, const Progress& progress = {}) const override;
    double normBelow(double threshold) const override { return m_ranks.norm(m_own.normBelow(threshold)); }

    /// As that of Analysis.
    double thresholdFor(const Cut& cut, const Progress& progress) const;
    CutSummary summaryAt(double threshold, const Progress& progress) const;

    /// Deals the rows by their valid products.
    void balanceFor(double threshold, const Progress& progress) const;

private:
    const mpi::SpreadDevice& m_device;
    mpi::Ranks& m_ranks;
    Index m_rows;
    NormMaps m_maps;
    Index m_ownTileRows;
    ProductIndex m_own;
    std::unique_ptr<WorkloadCounter> m_counter;
    Index m_total;
    Index m_positive;
    double m_largest;
};

} // namespace spamm
