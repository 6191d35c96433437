#pragma once

#include "compute/device/baselines.h"
#include "compute/device/error_sums.h"
#include "compute/device/problem.h"
#include "compute/device/workload.h"

#include <span>

namespace spamm {

/// What measures a device's products. No product or iteration needs any of it.
class Instruments {
public:
    virtual ~Instruments() = default;

    virtual std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const = 0;

    /// For each of the ascending thresholds, the Frobenius norm of the sum of the products that it skips, all for the
    /// arithmetic of one product with nothing skipped. An infinite threshold skips everything, and so gives ‖A·B‖.
    virtual std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b,
                                               std::span<const double> thresholds, const Progress& progress) const = 0;

    /// Holds a product against one in fp64, within a region that is cut at multiples of panelUnit. `tileErrors` is
    /// empty, or has a row for each tile row of the matrices, to which the norms of the tiles' errors are added where
    /// they are not zero.
    virtual ErrorSums compare(const DeviceMatrix& approx, const DeviceMatrix& exact, const Block& region,
                              std::span<RowCells<double>> tileErrors, const Progress& progress) const = 0;

    virtual const Baselines& baselines() const = 0;
};

} // namespace spamm
