#pragma once

#include "compute/matrix/problem.h"
#include "compute/matrix/workload.h"

#include <memory>

namespace spamm::cuda {

/// Device::workloadCounter.
std::unique_ptr<WorkloadCounter> makeWorkloadCounter(const NormMaps& maps, int device);

} // namespace spamm::cuda
