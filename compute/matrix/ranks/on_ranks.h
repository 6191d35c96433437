#pragma once

#include "compute/io/report/report.h"
#include "compute/mpi/spread_device.h"

namespace spamm {

using SpreadDevicePtr = std::shared_ptr<const mpi::SpreadDevice>;

/// On all ranks together. For Cuda, the ranks of a machine take its GPUs in turn, unless they name one. Auto is that if
/// every rank sees a GPU.
SpreadDevicePtr spreadDeviceFor(const mpi::RanksPtr& ranks, BackendChoice backend, std::optional<int> gpu);

/// On all ranks together, at the end of a call on matrices of so many rows. Adds the ranks, their traffic and their
/// shares, and makes the peak memory that of the largest.
void reportRanks(const mpi::SpreadDevice& device, Index rows, Report& report);

} // namespace spamm
