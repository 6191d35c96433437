#include "compute/cuda/kernels/schedule.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/block_mask.cuh"
#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/step_mask.cuh"

namespace spamm::cuda {
namespace {

constexpr int threads = 128;

template <int Edge>
__device__ int countBlocks(const NormsByDepth& norms, Patch patch, Band valid)
{
    int blocks = 0;
    for (int l = laneIndex(); l < norms.tiles.k; l += lanesPerWarp) {
        blocks += __popcll(blockMask<Edge>(norms, patch, l, valid));
    }
    return warpSum(blocks);
}

/// Fills in the strips of one patch. Returns whether any has work.
template <int Edge, typename Layout, typename Strip>
__device__ bool maskStrips(const NormsByDepth& norms, Patch patch, int step, Band valid,
                           Strip (&strips)[blocksPerPatchEdge])
{
    if (patch.row * (patchEdge / Edge) >= norms.tiles.m || patch.col * (patchEdge / Edge) >= norms.tiles.n) {
        return false; // The second patch of a job at the edge of C.
    }
    BlockMask ofSlice[Layout::slicesPerStep];
    BlockMask ofAnySlice = 0;
#pragma unroll
    for (int slice = 0; slice < Layout::slicesPerStep; ++slice) {
        const int l = (step * Layout::slicesPerStep + slice) / (Edge / blockEdge);
        ofSlice[slice] = slice * blockEdge % Edge == 0 ? blockMask<Edge, Layout::byColumns>(norms, patch, l, valid)
                                                       : ofSlice[max(slice - 1, 0)];
        ofAnySlice |= ofSlice[slice];
    }
    if (ofAnySlice == 0) {
        return false;
    }
#pragma unroll
    for (int strip = 0; strip < blocksPerPatchEdge; ++strip) {
#pragma unroll
        for (int slice = 0; slice < Layout::slicesPerStep; ++slice) {
            strips[strip] |= (static_cast<unsigned>(ofSlice[slice] >> (8 * strip)) & 0xffU) << (8 * slice);
        }
    }
    return true;
}

template <int Edge, typename Layout>
__device__ int listSteps(const NormsByDepth& norms, int job, Band valid, const Schedule& schedule)
{
    const Patch corner = schedule.patchOf(job);
    const auto steps = static_cast<int>(ceilDiv(norms.tiles.k * Edge, Layout::slicesPerStep * blockEdge));
    int listed = 0;
    for (int first = 0; first < steps; first += lanesPerWarp) {
        const int step = first + laneIndex();
        StepMask<Layout> mask{};
        bool hasWork = false;
#pragma unroll
        for (int part = 0; part < Layout::patches; ++part) {
            const Patch patch = patchOfJob<Layout>(corner, part);
            hasWork |= step < steps && maskStrips<Edge, Layout>(norms, patch, step, valid, mask.strips[part]);
        }
        const unsigned ballot = ballotOf(hasWork);
        if (hasWork) {
            const Index place = schedule.firstStepOf(job) + listed + placeInBallot(ballot);
            schedule.stepIndices[place] = step;
            reinterpret_cast<StepMask<Layout>*>(schedule.stepMasks)[place] = mask;
        }
        listed += __popc(ballot);
    }
    return listed;
}

/// One warp for each job.
template <int Edge, typename Layout>
__global__ void weighJobs(NormsByDepth norms, double threshold, Schedule schedule)
{
    letNextKernelStart();
    awaitPreviousKernel();
    const auto job = static_cast<int>(globalThreadIndex() / lanesPerWarp);
    if (job >= schedule.jobCount()) {
        return;
    }
    const Band valid{threshold, INFINITY};
    int work = 0;
    if constexpr (Layout::slicesPerStep == 0) {
        work = countBlocks<Edge>(norms, schedule.patchOf(job), valid);
    } else {
        work = listSteps<Edge, Layout>(norms, job, valid, schedule);
    }
    if (laneIndex() == 0) {
        schedule.work[job] = work;
    }
}

template <typename Layout, typename... Others>
auto kernelFor(const JobLayout& layout, TileSize tile)
{
    if constexpr (sizeof...(Others) > 0) {
        if (layout != Layout::layout) {
            return kernelFor<Others...>(layout, tile);
        }
    }
    switch (tile) {
    case TileSize::T16: return weighJobs<16, Layout>;
    case TileSize::T32: return weighJobs<32, Layout>;
    case TileSize::T64: return weighJobs<64, Layout>;
    case TileSize::T128: break;
    }
    return weighJobs<128, Layout>;
}

} // namespace

void launchWeighing(const NormsByDepth& norms, double threshold, const Schedule& schedule, cudaStream_t stream)
{
    const auto kernel = kernelFor<HalfJobs, Tf32Jobs, SplitJobs, Fp64Jobs, PortableJobs>(schedule.layout, norms.tile);
    launchChained(kernel, {gridFor(Index{schedule.jobCount()} * lanesPerWarp, threads), threads},
                  schedule.layout.onHopper(), stream, norms, positiveThreshold(threshold), schedule);
}

} // namespace spamm::cuda
