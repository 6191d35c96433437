#pragma once

#include "compute/cuda/kernels/hopper/async_copy.cuh"
#include "compute/cuda/kernels/hopper/wgmma.cuh"
#include "compute/cuda/kernels/step_mask.cuh"

#include <algorithm>

// The frame of the Hopper kernels. Thread blocks stay resident. In each, one warp takes jobs from the schedule and
// streams their steps through a ring of stages, and eight warps multiply, each owning a strip of the patch. The ring
// runs on from one patch into the next, so the next loads are under way while a result is stored.
namespace spamm::cuda::hopper {

inline constexpr int consumerWarps = blocksPerPatchEdge;
inline constexpr int sumsPerThread = patchEdge * blockEdge / lanesPerWarp;

enum class Position : int { InsidePatch, EndOfPatch, EndOfWork };

template <StepLists Lists>
struct StepHeader {
    StepMask<Lists> mask;
    Patch patch;
    Position position;
};

template <int Stages>
struct RingCursor {
    int stage = 0;
    unsigned parity = 0;

    __device__ void advance()
    {
        if (++stage == Stages) {
            stage = 0;
            parity ^= 1U;
        }
    }
};

template <StepLists Lists, int Stages>
struct Pipeline {
    StepHeader<Lists> headers[Stages];
    Barrier loaded[Stages];
    Barrier released[Stages];

    /// For one thread, before the thread block's first barrier.
    __device__ void initialise(int readingWarps = consumerWarps)
    {
        for (int stage = 0; stage < Stages; ++stage) {
            loaded[stage].initialise(1);
            released[stage].initialise(readingWarps);
        }
        publishToAsyncUnits();
    }

    /// For the loading warp. load(stage, patch, k) starts copies of `bytesPerStep` in all.
    template <typename Load>
    __device__ void produce(const Schedule& schedule, int bytesPerStep, const Load& load)
    {
        RingCursor<Stages> cursor;
        for (bool working = true; working;) {
            const unsigned ticket = __shfl_sync(allLanes, laneIndex() == 0 ? atomicAdd(schedule.ticket, 1) : 0, 0);
            working = ticket < static_cast<unsigned>(schedule.patchCount());
            const PatchJob job = working ? schedule.jobs[ticket] : PatchJob{};
            const int steps = max(job.work, 1); // A step with an empty mask stands for a patch of zeros, or the end.

            // Each lane fetches one step's record, and later takes its turn to send it.
            for (int first = 0; first < steps; first += lanesPerWarp) {
                const int own = first + laneIndex();
                const Position last = working ? Position::EndOfPatch : Position::EndOfWork;
                StepHeader<Lists> header{{}, job.patch, own == steps - 1 ? last : Position::InsidePatch};
                int k = 0;
                if (own < job.work) {
                    const Index place = schedule.firstStepOf(job.patch) + own;
                    header.mask = reinterpret_cast<const StepMask<Lists>*>(schedule.stepMasks)[place];
                    k = schedule.stepIndices[place] * slicesPerStep(Lists) * blockEdge;
                }
                for (int step = first; step < min(steps, first + lanesPerWarp); ++step, cursor.advance()) {
                    released[cursor.stage].wait(cursor.parity ^ 1U);
                    if (step == own) {
                        headers[cursor.stage] = header;
                        loaded[cursor.stage].arriveExpecting(own < job.work ? bytesPerStep : 0);
                        if (own < job.work) {
                            load(cursor.stage, job.patch, k);
                        }
                    }
                    __syncwarp();
                }
            }
        }
    }

    /// For the multiplying warps: multiply(sums, cursor, mask) for each step, and store(sums, patch) for each patch.
    template <typename Multiply, typename Store>
    __device__ void consume(const Multiply& multiply, const Store& store)
    {
        RingCursor<Stages> cursor;
        while (true) {
            float sums[sumsPerThread] = {};
            Patch patch;
            for (Position position = Position::InsidePatch; position == Position::InsidePatch; cursor.advance()) {
                loaded[cursor.stage].wait(cursor.parity);
                const StepHeader<Lists>& header = headers[cursor.stage];
                multiply(sums, cursor, header.mask);
                position = header.position;
                patch = header.patch;
                if (position == Position::EndOfWork) {
                    return;
                }
                released[cursor.stage].arriveAsWarp();
            }
            store(sums, patch);
        }
    }
};

/// The blocks that all, and that any, of the four strips of a warp's group take.
struct GroupMask {
    unsigned all;
    unsigned any;
};

template <StepLists Lists>
__device__ GroupMask groupMask(const StepMask<Lists>& mask, int warp)
{
    struct alignas(warpsPerGroup * sizeof(mask.strips[0])) Group {
        StepMask<Lists>::Strip strips[warpsPerGroup];
    };
    const auto [s] = reinterpret_cast<const Group*>(mask.strips)[warp / warpsPerGroup];
    return {static_cast<unsigned>(s[0] & s[1] & s[2] & s[3]), static_cast<unsigned>(s[0] | s[1] | s[2] | s[3])};
}

template <typename Shared>
__device__ Shared& dynamicShared()
{
    extern __shared__ __align__(1024) std::byte bytes[]; // The swizzle repeats every 1024 bytes.
    return *reinterpret_cast<Shared*>(bytes);
}

/// Starts as many thread blocks as stay resident together.
template <typename Shared, typename... Arguments>
void launchResident(void (*kernel)(Schedule, Arguments...), int threads, const Schedule& schedule, cudaStream_t stream,
                    std::type_identity_t<Arguments>... arguments)
{
    static_assert(sizeof(Shared) <= 227 * 1024);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
    int device = 0;
    int perMultiprocessor = 0;
    check(cudaGetDevice(&device));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perMultiprocessor, kernel, threads, sizeof(Shared)));
    const int resident = perMultiprocessor * deviceAttribute(cudaDevAttrMultiProcessorCount, device);
    kernel<<<std::min(resident, schedule.patchCount()), threads, sizeof(Shared), stream>>>(schedule, arguments...);
    check(cudaGetLastError());
}

} // namespace spamm::cuda::hopper
