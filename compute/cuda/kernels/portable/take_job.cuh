#pragma once

#include "compute/cuda/kernels/schedule/schedule.h"

namespace spamm::cuda::portable {

/// For a whole thread block: the next job of the schedule, or false if none is left.
__device__ inline bool takeJob(const Schedule& schedule, Job& job)
{
    __shared__ int ticket;
    if (threadIdx.x == 0) {
        ticket = atomicAdd(&schedule.counters->ticket, 1);
    }
    __syncthreads();
    if (ticket >= schedule.counters->jobs) {
        return false;
    }
    job = schedule.ordered[ticket];
    return true;
}

} // namespace spamm::cuda::portable
