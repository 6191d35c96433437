#pragma once

#include "compute/device/problem.h"
#include "compute/device/workload.h"

#include <memory>

namespace spamm::cuda {

/// Instruments::workloadCounter.
std::unique_ptr<WorkloadCounter> makeWorkloadCounter(const NormMaps& maps, int device);

} // namespace spamm::cuda
