#pragma once

#include "compute/device/workload.h"
#include "compute/matrix/analysis/product_index.h"

namespace spamm {

/// The largest product whose error bound, as the counter reports it, is at most `maxError`; 0 where none is positive.
/// It mostly takes one or two passes over the products, and asks the counter only about a bound that is within rounding
/// of the maximum.
double thresholdForMaxError(const NormMaps& maps, const ProductIndex& products, const WorkloadCounter& counter,
                            double maxError, const Progress& progress);

} // namespace spamm
