#pragma once

#include "compute/device/gpu_buffers.h"
#include "compute/mpi/ranks.h"

namespace spamm::mpi {

/// With which a rank copies what it is sent, and so takes a GPU's memory too. Null for the host's alone.
using BuffersOfRank = std::function<std::unique_ptr<GpuBuffers>(int rank)>;

/// Runs the work on so many ranks, each of which is a thread of this process. Rank 0 is the calling one. Their messages
/// behave as the strictest MPI allows: a send is not done until its receiver waits for it.
///
/// The work may throw only on all ranks, as Ranks::call() does. The error of the first is thrown here.
void onThreads(int count, const std::function<void(const RanksPtr&)>& work, const BuffersOfRank& buffersOf = {});

} // namespace spamm::mpi
