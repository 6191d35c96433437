#include "compute/cuda/kernels/schedule.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/block_mask.cuh"
#include "compute/cuda/kernels/step_mask.cuh"

#include <algorithm>

namespace spamm::cuda {
namespace {

constexpr int weighingThreads = 128;
constexpr int maxGroups = 1024;
constexpr int groupLimit = 256;

template <int Edge>
__device__ int countBlocks(const NormMapsView& norms, Patch patch, Band valid)
{
    int blocks = 0;
    for (int l = laneIndex(); l < norms.tiles.k; l += lanesPerWarp) {
        blocks += __popcll(blockMask<Edge>(norms, patch, l, valid));
    }
    return warpSum(blocks);
}

template <int Edge, StepLists Lists>
__device__ int listSteps(const NormMapsView& norms, Patch patch, Band valid, const Schedule& schedule)
{
    constexpr int slices = slicesPerStep(Lists);
    const int steps = static_cast<int>(ceilDiv(norms.tiles.k * Edge, slices * blockEdge));
    int listed = 0;
    for (int first = 0; first < steps; first += lanesPerWarp) {
        const int step = first + laneIndex();
        StepMask<Lists> mask{};
        BlockMask ofSlice = 0;
        BlockMask ofAnySlice = 0;
#pragma unroll
        for (int slice = 0; slice < slices; ++slice) {
            if (slice * blockEdge % Edge == 0) {
                const int l = (step * slices + slice) / (Edge / blockEdge);
                ofSlice = blockMask<Edge, Lists == StepLists::ColumnStrips>(norms, patch, l, valid);
                ofAnySlice |= ofSlice;
            }
#pragma unroll
            for (int strip = 0; strip < blocksPerPatchEdge; ++strip) {
                mask.strips[strip] |= (static_cast<unsigned>(ofSlice >> (8 * strip)) & 0xffU) << (8 * slice);
            }
        }
        const bool hasWork = step < steps && ofAnySlice != 0;
        const unsigned ballot = __ballot_sync(allLanes, hasWork);
        if (hasWork) {
            const Index place = schedule.firstStepOf(patch) + listed + placeInBallot(ballot);
            schedule.stepIndices[place] = step;
            reinterpret_cast<StepMask<Lists>*>(schedule.stepMasks)[place] = mask;
        }
        listed += __popc(ballot);
    }
    return listed;
}

/// One warp for each patch.
template <int Edge, StepLists Lists>
__global__ void weighPatches(NormMapsView norms, double threshold, Schedule schedule)
{
    const auto index = static_cast<int>(globalThreadIndex() / lanesPerWarp);
    if (index >= schedule.patchCount()) {
        return;
    }
    const Patch patch{index / schedule.patchCols, index % schedule.patchCols};
    const Band valid{threshold, INFINITY};
    int work = 0;
    if constexpr (Lists == StepLists::None) {
        work = countBlocks<Edge>(norms, patch, valid);
    } else {
        work = listSteps<Edge, Lists>(norms, patch, valid, schedule);
    }
    if (laneIndex() == 0) {
        schedule.work[index] = work;
    }
}

/// Rectangles of patches that are started together, because they share rows of A and columns of B in the cache.
struct Groups {
    int height;
    int width;
    int across;
    int count;

    __device__ Block extent(int group, const Schedule& schedule) const
    {
        const int row = group / across * height;
        const int col = group % across * width;
        return {row, col, min(height, schedule.patchRows - row), min(width, schedule.patchCols - col)};
    }
};

/// Small products fit in the cache and end with their heaviest patch, so there each patch is a group of its own.
Groups groupsFor(const Schedule& schedule)
{

    for (int edge = 1;; edge *= 2) {
        const int height = std::min(schedule.patchRows, std::max(edge, edge * edge / schedule.patchCols));
        const int width = edge * edge / height;
        const auto across = static_cast<int>(ceilDiv(schedule.patchCols, width));
        const int count = across * static_cast<int>(ceilDiv(schedule.patchRows, height));
        if (count <= groupLimit) {
            return {height, width, across, count};
        }
    }
}

template <typename Function>
__device__ void forEachPatch(const Block& extent, int firstPlace, int stride, const Function& function)
{
    const auto cols = static_cast<int>(extent.cols);
    for (int place = firstPlace; place < static_cast<int>(extent.rows) * cols; place += stride) {
        function(place,
                 Patch{static_cast<int>(extent.row) + place / cols, static_cast<int>(extent.col) + place % cols});
    }
}

/// Groups go by their heaviest patch, so that the last jobs to start are short. One thread block does it all, with a
/// few lanes for each group.
__global__ void orderJobs(Schedule schedule, Groups groups, int lanesPerGroup)
{
    __shared__ int2 weightAndSize[maxGroups];
    const auto group = static_cast<int>(threadIdx.x) / lanesPerGroup;
    const auto lane = static_cast<int>(threadIdx.x) % lanesPerGroup;
    const Block extent = group < groups.count ? groups.extent(group, schedule) : Block{};

    int weight = 0;
    forEachPatch(extent, lane, lanesPerGroup,
                 [&](int, Patch patch) { weight = max(weight, schedule.work[schedule.indexOf(patch)]); });
    for (int distance = lanesPerGroup / 2; distance > 0; distance /= 2) {
        weight = max(weight, __shfl_xor_sync(allLanes, weight, distance));
    }
    if (lane == 0) {
        weightAndSize[group] = {weight, static_cast<int>(extent.rows * extent.cols)};
    }
    __syncthreads();

    int jobsAhead = 0;
    for (int other = lane; other < groups.count; other += lanesPerGroup) {
        const int2 rival = weightAndSize[other];
        jobsAhead += rival.x > weight || (rival.x == weight && other < group) ? rival.y : 0;
    }
    jobsAhead = warpSum(jobsAhead, lanesPerGroup);
    forEachPatch(extent, lane, lanesPerGroup, [&](int place, Patch patch) {
        schedule.jobs[jobsAhead + place] = {patch, schedule.work[schedule.indexOf(patch)]};
    });
    if (threadIdx.x == 0) {
        *schedule.ticket = 0;
    }
}

template <StepLists Lists>
auto weighingKernel(TileSize tile)
{
    switch (tile) {
    case TileSize::T16: return weighPatches<16, Lists>;
    case TileSize::T32: return weighPatches<32, Lists>;
    case TileSize::T64: return weighPatches<64, Lists>;
    case TileSize::T128: break;
    }
    return weighPatches<128, Lists>;
}

auto weighingKernel(TileSize tile, StepLists lists)
{
    switch (lists) {
    case StepLists::RowStrips: return weighingKernel<StepLists::RowStrips>(tile);
    case StepLists::ColumnStrips: return weighingKernel<StepLists::ColumnStrips>(tile);
    case StepLists::None: break;
    }
    return weighingKernel<StepLists::None>(tile);
}

} // namespace

void launchSchedule(const NormMapsView& norms, double threshold, const Schedule& schedule, cudaStream_t stream)
{
    const unsigned grid = gridFor(Index{schedule.patchCount()} * lanesPerWarp, weighingThreads);
    weighingKernel(norms.tile,
                   schedule.lists)<<<grid, weighingThreads, 0, stream>>>(norms, positiveThreshold(threshold), schedule);
    check(cudaGetLastError());

    const Groups groups = groupsFor(schedule);
    int lanesPerGroup = lanesPerWarp;
    while (lanesPerGroup * groups.count > maxGroups) {
        lanesPerGroup /= 2;
    }
    orderJobs<<<1, maxGroups, 0, stream>>>(schedule, groups, lanesPerGroup);
    check(cudaGetLastError());
}

} // namespace spamm::cuda
