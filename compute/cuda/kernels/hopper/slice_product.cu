#include "compute/cuda/kernels/hopper/pipeline.cuh"
#include "compute/cuda/kernels/mixed/slices.h"
#include "compute/cuda/kernels/mixed/tiles.cuh"

// One warp streams the slices of one job after another through a ring. Two warpgroups each
// multiply them for half a patch of the result.
namespace spamm::cuda::hopper {
namespace {

using mixed::sliceBytes;
using mixed::SliceProduct;

constexpr int stages = 13;
constexpr int sliceThreads = (multiplyingWarps + 1) * lanesPerWarp;

using Cursor = RingCursor<stages>;

struct Note {
    /// The tensor cores round towards zero, so large sums leave them at the end of a run. The last two have no slices.
    enum class Kind : int { InsideRun, EndOfRun, EndOfJob, EndOfWork };

    Kind kind;
    int job;
};

struct SliceRing {
    struct Stage {
        std::byte left[sliceBytes];
        std::byte right[sliceBytes];
    };

    Stage slices[stages];
    Note notes[stages];
    Barrier loaded[stages];
    Barrier released[stages];

    /// For one lane.
    __device__ void send(Cursor& cursor, Note note, const std::byte* left = nullptr, const std::byte* right = nullptr)
    {
        released[cursor.stage].wait(cursor.parity ^ 1U);
        notes[cursor.stage] = note;
        std::uint64_t* landed = loaded[cursor.stage].state();
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, landed,
                                       left ? 2U * sliceBytes : 0U);
        if (left) {
            Stage& stage = slices[cursor.stage];
            ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, stage.left, left, sliceBytes, landed);
            ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, stage.right, right, sliceBytes, landed);
        }
        cursor.advance();
    }

    /// For a whole warp, of which one lane does the sending.
    template <typename Send>
    static __device__ void byLane(int lane, Cursor& cursor, const Send& send)
    {
        if (laneIndex() == lane) {
            send();
        }
        cursor = {ofLane(cursor.stage, lane), ofLane(cursor.parity, lane)};
    }

    __device__ void release(int stage)
    {
        if (stage >= 0) {
            released[stage].arrive();
        }
    }
};

/// For one lane. The small terms come first.
__device__ void sendPair(const SliceProduct& product, const mixed::SliceSteps& pair, int job, SliceRing& ring,
                         Cursor& cursor)
{
    constexpr int across = mixed::tilesAcross;
    const bool hasTails = lowestBitOf(pair.steps) < 2 * across;
    for (unsigned steps = pair.steps; steps != 0;) {
        const int step = lowestBitOf(steps);
        steps &= steps - 1;
        const int left = sliceOf(pair.left, step < across ? step + across : step % across);
        const int right = sliceOf(pair.right, step % (2 * across));
        ring.send(cursor, {steps == 0 && hasTails ? Note::Kind::EndOfRun : Note::Kind::InsideRun, job},
                  product.left.entries + Index{left} * sliceBytes, product.right.entries + Index{right} * sliceBytes);
    }
}

__device__ void sendJob(const SliceProduct& product, int job, SliceRing& ring, Cursor& cursor)
{
    const mixed::HeadStart& start = product.formula.headStart;
    const int links = start.counts[job - start.firstJob].links;
    for (int first = 0; first < links; first += lanesPerWarp) {
        const mixed::SliceSteps own = product.stepsOf(job)[min(first + laneIndex(), links - 1)];
        for (int lane = 0; lane < min(links - first, lanesPerWarp); ++lane) {
            SliceRing::byLane(lane, cursor, [&] { sendPair(product, own, job, ring, cursor); });
        }
    }
    if (links > 0) {
        SliceRing::byLane(0, cursor, [&] { ring.send(cursor, {Note::Kind::EndOfJob, job}); });
    }
}

/// Returns the note that ends it.
__device__ Note addRun(SliceRing& ring, Cursor& cursor, int group, float (&total)[sumsPerStrip])
{
    constexpr int rowBytes = sliceBytes / patchEdge;
    float sums[sumsPerStrip] = {};
    int inUse = -1;
    Note note{};
    do {
        const int stage = cursor.stage;
        ring.loaded[stage].wait(cursor.parity);
        cursor.advance();
        note = {static_cast<Note::Kind>(uniform(static_cast<int>(ring.notes[stage].kind))), ring.notes[stage].job};
        if (note.kind > Note::Kind::EndOfRun) {
            ring.release(stage);
            break;
        }
        const Descriptor left(ring.slices[stage].left + group * sliceBytes / 2, 0, 8 * rowBytes,
                              Descriptor::Swizzle::Bytes64);
        const Descriptor right(ring.slices[stage].right, 0, 8 * rowBytes, Descriptor::Swizzle::Bytes64);
        beginProducts();
        addSharedProduct(sums, left, right);
        addSharedProduct(sums, left + rowBytes / 2, right + rowBytes / 2);
        commitProducts();
        awaitProducts<1, 0>(sums);
        ring.release(inUse);
        inUse = stage;
    } while (note.kind == Note::Kind::InsideRun);
    awaitProducts<0, sumsPerStrip>(sums);
    ring.release(inUse);
#pragma unroll
    for (int at = 0; at < sumsPerStrip; ++at) {
        total[at] += sums[at];
    }
    return note;
}

/// A warp has 16 rows of the patch, which are half of each of four tiles.
__device__ void storeSums(const SliceProduct& product, int job, int warp, const float (&total)[sumsPerStrip])
{
    const auto unit = static_cast<float>(mixed::powerOfTwo(-product.left.exponent - product.right.exponent -
                                                           mixed::exponentOf(product.formula.threshold)));
    float4* first = product.formula.headStart.sumsOf(job, warp / 2 * mixed::tilesAcross);
#pragma unroll
    for (int at = 0; at < sumsPerStrip; at += 4) {
        first[(at / 2 + warp % 2) * lanesPerWarp + laneIndex()] = {unit * total[at], unit * total[at + 1],
                                                                   unit * total[at + 2], unit * total[at + 3]};
    }
}

__global__ void __launch_bounds__(sliceThreads, 1)
    multiplySlices(const __grid_constant__ SliceProduct product, int jobs, int* ticket)
{
    auto& ring = dynamicShared<SliceRing>();
    if (threadIdx.x < stages) {
        ring.loaded[threadIdx.x].initialise(1);
        ring.released[threadIdx.x].initialise(multiplyingWarps * lanesPerWarp);
        publishToAsyncUnits();
    }
    __syncthreads();
    Cursor cursor;
    const int warp = warpIndex();
    if (warp == loadingWarp) {
        for (int taken = 0; (taken = takeFrom(ticket, 1)) < jobs;) {
            sendJob(product, product.formula.headStart.firstJob + taken, ring, cursor);
        }
        SliceRing::byLane(0, cursor, [&] { ring.send(cursor, {Note::Kind::EndOfWork, 0}); });
        return;
    }
    for (;;) {
        float total[sumsPerStrip] = {};
        Note last{};
        do {
            last = addRun(ring, cursor, warp / warpsPerGroup, total);
        } while (last.kind == Note::Kind::EndOfRun);
        if (last.kind == Note::Kind::EndOfWork) {
            return;
        }
        storeSums(product, last.job, warp, total);
    }
}

} // namespace

void launchSliceProduct(const SliceProduct& product, int jobs, int* ticket, unsigned threadBlocks, cudaStream_t stream)
{
    check(cudaFuncSetAttribute(multiplySlices, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(SliceRing)));
    multiplySlices<<<threadBlocks, sliceThreads, sizeof(SliceRing), stream>>>(product, jobs, ticket);
    check(cudaGetLastError());
}

} // namespace spamm::cuda::hopper
