#include "compute/cuda/kernels/schedule.h"

#include "compute/cuda/kernels/chained_launch.cuh"

#include <algorithm>

namespace spamm::cuda {
namespace {

constexpr int threads = 512;
constexpr int maxGroups = 1024;

/// Rectangles of jobs that are started together, because they share rows of A and columns of B in the cache.
struct Groups {
    int height;
    int width;
    int across;
    int count;
};

/// A small product fits in the cache and ends with its heaviest job, so there each job is a group of its own.
Groups groupsFor(const Schedule& schedule)
{
    for (int edge = schedule.jobCount() <= 512 ? 1 : 8;; edge *= 2) {
        const int height = std::min(schedule.jobRows, std::max(edge, edge * edge / schedule.jobCols));
        const int width = edge * edge / height;
        const auto across = static_cast<int>(ceilDiv(schedule.jobCols, width));
        const int count = across * static_cast<int>(ceilDiv(schedule.jobRows, height));
        if (count <= maxGroups) {
            return {height, width, across, count};
        }
    }
}

/// Groups go by their heaviest job, so that the last jobs to start are short. Every thread block weighs all groups,
/// which is quicker than another launch, and then each warp places one.
__global__ void orderJobs(Schedule schedule, Groups groups)
{
    __shared__ int weights[maxGroups];
    __shared__ int sizes[maxGroups];
    letNextKernelStart();
    const auto heightOf = [&](int group) {
        return min(groups.height, schedule.jobRows - group / groups.across * groups.height);
    };
    const auto widthOf = [&](int group) {
        return min(groups.width, schedule.jobCols - group % groups.across * groups.width);
    };
    for (auto group = static_cast<int>(threadIdx.x); group < groups.count; group += threads) {
        weights[group] = 0;
        sizes[group] = heightOf(group) * widthOf(group);
    }
    __syncthreads();
    awaitPreviousKernel();
#pragma unroll 8
    for (auto job = static_cast<int>(threadIdx.x); job < schedule.jobCount(); job += threads) {
        const int group =
            job / schedule.jobCols / groups.height * groups.across + job % schedule.jobCols / groups.width;
        atomicMax(&weights[group], schedule.work[job]);
    }
    __syncthreads();

    const auto group = static_cast<int>(globalThreadIndex() / lanesPerWarp);
    if (group >= groups.count) {
        return;
    }
    int jobsAhead = 0;
    int busyJobs = 0;
    for (int other = laneIndex(); other < groups.count; other += lanesPerWarp) {
        const bool ahead = weights[other] > weights[group] || (weights[other] == weights[group] && other < group);
        jobsAhead += ahead ? sizes[other] : 0;
        busyJobs += weights[other] > 0 ? sizes[other] : 0;
    }
    jobsAhead = warpSum(jobsAhead);
    busyJobs = warpSum(busyJobs);
    const int corner = group / groups.across * groups.height * schedule.jobCols + group % groups.across * groups.width;
    const int width = widthOf(group);
    for (int place = laneIndex(); place < sizes[group]; place += lanesPerWarp) {
        const int job = corner + place / width * schedule.jobCols + place % width;
        schedule.jobs[jobsAhead + place] = {schedule.patchOf(job), job, schedule.work[job]};
    }
    if (globalThreadIndex() == 0) {
        *schedule.ticket = 0;
        *schedule.busyJobs = busyJobs;
    }
}

} // namespace

void launchOrdering(const Schedule& schedule, cudaStream_t stream)
{
    const Groups groups = groupsFor(schedule);
    launchChained(orderJobs, {gridFor(groups.count * lanesPerWarp, threads), threads}, schedule.layout.onHopper(),
                  stream, schedule, groups);
}

} // namespace spamm::cuda
