#include "compute/cuda/kernels/schedule/schedule.h"

#include "compute/cuda/kernels/chained_launch.cuh"

#include <cub/block/block_scan.cuh>

namespace spamm::cuda {
namespace {

constexpr int threads = 1024;

/// From the heaviest down. A weight's exponent and its first five bits after the leading one make its class.
__device__ int classOf(int weight)
{
    constexpr int oneAsFloat = 0x3f800000;
    return threads - 1 - ((__float_as_int(static_cast<float>(weight)) - oneAsFloat) >> 18);
}

/// The jobs of the last class only write zeros. Spread evenly among the others, they find the memory idle, whereas at
/// the end they would all wait for it.
__device__ int interleaved(int place, int busy, int idle)
{
    if (idle == 0) {
        return place;
    }
    return static_cast<int>(place < busy ? place + Index{place} * idle / busy
                                         : place - busy + ceilDiv(Index{place - busy + 1} * busy, idle));
}

/// Groups go by their heaviest job, so that the last jobs to start are short. Each thread block sorts as many groups as
/// it has threads, by counting. Jobs without work are left out.
__global__ void __launch_bounds__(threads) orderJobs(Schedule schedule)
{
    using Scan = cub::BlockScan<int, threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage scanStorage;
    __shared__ int heaviest[threads];
    __shared__ int ofGroup[threads]; // Its number of jobs, and then the next place for one.
    __shared__ int ofClass[threads]; // Likewise.
    __shared__ int firstPlace;
    letNextKernelStart();
    const auto own = static_cast<int>(threadIdx.x);
    heaviest[own] = ofGroup[own] = ofClass[own] = 0;
    __syncthreads();
    awaitPreviousKernel();
    const Counters asked = *schedule.counters;
    const Premise& premise = schedule.premise;
    if (!schedule.hasRoomFor(asked) || (premise.ofA && !premise.holdsFor(*premise.ofA, *premise.ofB))) {
        return;
    }
    const int jobsPerGroup = schedule.grid.jobsPerGroup();
    const Index firstGroup = Index{blockIdx.x} * threads;
    const Index firstJob = firstGroup * jobsPerGroup;
    const int jobs = min(threads, static_cast<int>(schedule.groupCount(asked) - firstGroup)) * jobsPerGroup;
#pragma unroll 4
    for (int job = own; job < jobs; job += threads) {
        if (const int weight = schedule.weights[firstJob + job]; weight > 0) {
            atomicMax(&heaviest[job / jobsPerGroup], weight);
            atomicAdd(&ofGroup[job / jobsPerGroup], 1);
        }
    }
    __syncthreads();
    const int ownClass = classOf(max(heaviest[own], 1));
    const int placeInClass = ofGroup[own] > 0 ? atomicAdd(&ofClass[ownClass], ofGroup[own]) : 0;
    __syncthreads();
    int total = 0;
    Scan(scanStorage).ExclusiveSum(ofClass[own], ofClass[own], total);
    if (own == 0) {
        firstPlace = atomicAdd(&schedule.counters->jobs, total);
    }
    __syncthreads();
    ofGroup[own] = ofClass[ownClass] + placeInClass;
    const int busy = ofClass[threads - 1];
    __syncthreads();
    for (int job = own; job < jobs; job += threads) {
        if (schedule.weights[firstJob + job] > 0) {
            const int place = atomicAdd(&ofGroup[job / jobsPerGroup], 1);
            schedule.ordered[firstPlace + interleaved(place, busy, total - busy)] = schedule.listed[firstJob + job];
        }
    }
}

} // namespace

void launchOrdering(const Schedule& schedule, cudaStream_t stream)
{
    launchChained(orderJobs, {gridFor(schedule.roomForGroups, threads), threads}, schedule.isChained, stream, schedule);
}

} // namespace spamm::cuda
