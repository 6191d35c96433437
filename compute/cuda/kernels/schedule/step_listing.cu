#include "compute/cuda/kernels/schedule/schedule.h"

#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/schedule/step_lister.cuh"

namespace spamm::cuda {
namespace {

constexpr int warps = 4;
constexpr int threads = warps * lanesPerWarp;

/// Where a job's first patch lies in C, and in C's records.
struct JobPlace {
    int row;
    int col;
    int record;
    PatchRow ofRow;
};

__device__ JobPlace placeOf(int job, const Schedule& schedule)
{
    const GroupGrid& grid = schedule.grid;
    const int number = job / grid.jobsPerGroup();
    const Group group =
        grid.isListed ? schedule.groups[number]
                      : Group{number / grid.across, number % grid.across, number - number % grid.across, grid.across};
    const int height = grid.height * schedule.layout.patchRows();
    const int width = grid.width * schedule.layout.patchCols();
    const int rowInGroup = job % grid.jobsPerGroup() / grid.width * schedule.layout.patchRows();
    const int colInGroup = job % grid.width * schedule.layout.patchCols();
    const PatchRow ofRow{(group.firstOfBand * height + rowInGroup * group.countOfBand) * width,
                         group.countOfBand * width};
    return {grid.firstPatchRow + group.band * height + rowInGroup, group.col * width + colInGroup,
            ofRow.first + (number - group.firstOfBand) * width + colInGroup, ofRow};
}

/// The steps from a job's first patch to one of its patches.
template <typename Layout>
struct Offset {
    int down;
    int right;

    explicit __device__ Offset(int part) : down(Layout::byColumns ? part : 0), right(Layout::byColumns ? 0 : part) {}
};

template <typename Layout>
__device__ unsigned quartersInside(const JobPlace& place, const MatrixView& c, const GroupGrid& grid)
{
    unsigned quarters = 0;
#pragma unroll
    for (int part = 0; part < Layout::patches; ++part) {
        const Offset<Layout> offset(part);
        if (place.row + offset.down < grid.endPatchRow && Index{place.col + offset.right} * patchEdge < c.cols) {
            quarters |= 0xfU << (4 * part);
        }
    }
    return quarters;
}

template <typename Layout>
__device__ void giveSlots(unsigned quarters, const JobPlace& place, const ArrayShape& ofC, Counters& counters, Job& job)
{
    if (ofC.isBorrowed()) { // Every tile is filled, so the job has whole patches.
        const Offset<Layout> offset(1);
        job.first = ofC.slotsOfPatch(place.row, place.col);
        job.second =
            quarters >> 4U != 0 ? ofC.slotsOfPatch(place.row + offset.down, place.col + offset.right) : Quarters{};
        return;
    }
    auto next = static_cast<int>(atomicAdd(&counters.slots, __popc(quarters)));
    job.first = Quarters::taking(quarters, next);
    job.second = Quarters::taking(quarters >> 4U, next);
}

template <typename Layout>
__device__ void writeRecords(const JobPlace& place, const Job& job, const MatrixView& c, const GroupGrid& grid)
{
#pragma unroll
    for (int part = 0; part < Layout::patches; ++part) {
        const auto [down, right] = Offset<Layout>(part);
        const PatchRow ofRow{place.ofRow.first + down * place.ofRow.count, place.ofRow.count};
        const int record = place.record + down * ofRow.count + right;
        c.patches[record] = {place.row + down, place.col + right, 0.0, part == 0 ? job.first : job.second};
        if (record == ofRow.first && place.row + down < grid.endPatchRow) {
            c.patchRows[place.row + down] = ofRow;
        }
    }
}

/// One warp for each job.
template <int Edge, typename Layout>
__global__ void __launch_bounds__(threads)
    weighJobs(const __grid_constant__ Operands operands, const __grid_constant__ Schedule schedule)
{
    using Lister = StepLister<Edge, Layout>;
    __shared__ typename Lister::Pairs found[warps][lanesPerWarp];
    letNextKernelStart();
    awaitPreviousKernel();
    const Index groups = schedule.groupCount(*schedule.counters);
    const Index number = globalThreadIndex() / lanesPerWarp;
    if (groups > schedule.roomForGroups || number >= groups * schedule.grid.jobsPerGroup()) {
        return;
    }
    const JobPlace place = placeOf(static_cast<int>(number), schedule);
    const Lister lister(operands, schedule, place.row, place.col, found[warpIndex()]);

    Job job{.record = place.record};
    typename Lister::Listed listed;
    if (const int mostSteps = lister.mostSteps(); mostSteps > 0) {
        job.firstStep = static_cast<Index>(takeFrom(&schedule.counters->steps, mostSteps));
        const bool fits = job.firstStep + mostSteps <= schedule.roomForSteps;
        listed = lister.list(fits ? schedule.steps + job.firstStep * Layout::layout.stepBytes() : nullptr);
        job.steps = listed.steps;
    }
    const unsigned quarters =
        schedule.fillsEveryTile ? quartersInside<Layout>(place, operands.c, schedule.grid) : listed.quarters;
    if (laneIndex() != 0) {
        return;
    }
    if (quarters != 0) {
        giveSlots<Layout>(quarters, place, operands.c.array, *schedule.counters, job);
        schedule.listed[number] = job;
    }
    if (listed.validProducts > 0) {
        atomicAdd(&schedule.counters->validProducts, listed.validProducts);
    }
    schedule.weights[number] = quarters != 0 ? listed.weight + 1 : 0;
    writeRecords<Layout>(place, job, operands.c, schedule.grid);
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

void launchStepListing(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    const auto kernel =
        kernelFor<HalfJobs, Tf32Jobs, SplitJobs, Fp64Jobs, PortableJobs>(schedule.layout, operands.tile);
    launchChained(kernel, {gridFor(schedule.roomForJobs(), warps), threads}, schedule.isChained, stream, operands,
                  schedule);
}

} // namespace spamm::cuda
