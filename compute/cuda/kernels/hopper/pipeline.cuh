#pragma once

#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/hopper/async_copy.cuh"
#include "compute/cuda/kernels/hopper/idle_filler.cuh"
#include "compute/cuda/kernels/hopper/wgmma.cuh"
#include "compute/cuda/kernels/step_mask.cuh"

#include <algorithm>

// The frame of the Hopper kernels. One thread block stays resident on each multiprocessor. One of its warps takes jobs
// from the schedule and streams their steps through a ring of stages, and eight warps multiply. The ring runs on from
// one job into the next, so the next loads are under way while a result is stored.
namespace spamm::cuda::hopper {

inline constexpr int multiplyingWarps = blocksPerPatchEdge;
inline constexpr int loadingWarp = multiplyingWarps;

/// Registers move only between whole groups, so the loading warp has three companions.
inline constexpr int threads = (multiplyingWarps + warpsPerGroup) * lanesPerWarp;

/// A thread's sums, for a warp that owns a strip of a patch.
inline constexpr int sumsPerStrip = patchEdge * blockEdge / lanesPerWarp;

enum class Position : int { InsideJob, EndOfJob, EndOfWork };

template <typename Layout>
struct StepHeader {
    StepMask<Layout> mask;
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

template <typename Layout, int Stages>
struct Pipeline {
    StepHeader<Layout> headers[Stages];
    Barrier loaded[Stages];
    Barrier released[Stages];

    /// For all threads.
    __device__ void initialise(int readingWarps = multiplyingWarps)
    {
        if (threadIdx.x < Stages) {
            loaded[threadIdx.x].initialise(1);
            released[threadIdx.x].initialise(readingWarps * lanesPerWarp);
            publishToAsyncUnits();
        }
        __syncthreads();
    }

    /// For the loading warp. load(stage, header, k, copies) starts a step's copies.
    template <typename Sum, typename Load>
    __device__ void produce(const Schedule& schedule, IdleFiller<Layout, Sum> filler, const Load& load)
    {
        awaitPreviousKernel(); // The other warps touch global memory only after a step has reached them.
        const int busyJobs = *schedule.busyJobs;
        RingCursor<Stages> cursor;
        for (Position last = Position::EndOfJob; last != Position::EndOfWork;) {
            const int ticket = __shfl_sync(allLanes, laneIndex() == 0 ? atomicAdd(schedule.ticket, 1) : 0, 0);
            last = ticket < busyJobs ? Position::EndOfJob : Position::EndOfWork;
            const Job job = ticket < busyJobs ? schedule.jobs[ticket] : Job{};
            const int steps = max(job.work, 1); // A step with an empty mask stands for a job of zeros, or the end.

            // Each lane fetches one step's record, and later takes its turn to send it.
            for (int first = 0; first < steps; first += lanesPerWarp) {
                const Step own = fetch(schedule, job, first + laneIndex(), last);
#pragma unroll 1
                for (int lane = 0; lane < min(steps - first, lanesPerWarp); ++lane, cursor.advance()) {
                    released[cursor.stage].wait(cursor.parity ^ 1U);
                    if (lane == laneIndex()) {
                        send(own, cursor.stage, load);
                    }
                    __syncwarp();
                    filler.fillStrip(busyJobs);
                }
            }
        }
        while (filler.fillStrip(busyJobs)) {
        }
    }

    /// For the multiplying warps. Each job starts from a copy of `zero`; multiply(sums, cursor, mask) runs for each of
    /// its steps, and then store(sums, patch).
    template <typename Sums, typename Multiply, typename Store>
    __device__ void consume(const Sums& zero, const Multiply& multiply, const Store& store)
    {
        for (RingCursor<Stages> cursor;; cursor.advance()) {
            Sums sums = zero;
            for (;; cursor.advance()) {
                loaded[cursor.stage].wait(cursor.parity);
                const Position position = headers[cursor.stage].position;
                multiply(sums, cursor, headers[cursor.stage].mask);
                if (position == Position::EndOfWork) {
                    return;
                }
                if (position == Position::EndOfJob) {
                    break;
                }
                released[cursor.stage].arrive();
            }
            const Patch patch = headers[cursor.stage].patch;
            released[cursor.stage].arrive();
            store(sums, patch);
        }
    }

private:
    struct Step {
        StepHeader<Layout> header;
        int k = -1; ///< Negative if there is nothing to load.
    };

    static __device__ Step fetch(const Schedule& schedule, const Job& job, int index, Position last)
    {
        Step step{{{}, job.patch, index + 1 >= job.work ? last : Position::InsideJob}};
        if (index < job.work) {
            const Index place = schedule.firstStepOf(job.index) + index;
            step.header.mask = reinterpret_cast<const StepMask<Layout>*>(schedule.stepMasks)[place];
            step.k = schedule.stepIndices[place] * Layout::slicesPerStep * blockEdge;
        }
        return step;
    }

    template <typename Load>
    __device__ void send(const Step& step, int stage, const Load& load)
    {
        CopyBatch copies(loaded[stage]);
        if (step.k >= 0) {
            load(stage, step.header, step.k, copies);
        }
        headers[stage] = step.header;
        copies.close();
    }
};

/// The blocks that all, and that any, of the four strips of a warpgroup take.
struct GroupMask {
    unsigned all;
    unsigned any;
};

template <typename Strip>
__device__ GroupMask groupMask(const Strip (&strips)[blocksPerPatchEdge], int group)
{
    struct alignas(warpsPerGroup * sizeof(Strip)) Group {
        Strip strips[warpsPerGroup];
    };
    const auto [s] = reinterpret_cast<const Group*>(strips)[group];
    return {static_cast<unsigned>(s[0] & s[1] & s[2] & s[3]), static_cast<unsigned>(s[0] | s[1] | s[2] | s[3])};
}

/// The blocks that any strip takes.
template <typename Strip>
__device__ unsigned anyStrip(const Strip (&strips)[blocksPerPatchEdge])
{
    return groupMask(strips, 0).any | groupMask(strips, 1).any;
}

template <typename Shared>
__device__ Shared& dynamicShared()
{
    extern __shared__ __align__(1024) std::byte bytes[]; // The swizzle repeats every 1024 bytes.
    // The shuffle keeps the address in a register. Otherwise it is derived from a slow special register in each step.
    void* start = __cvta_shared_to_generic(__shfl_sync(allLanes, sharedAddress(bytes), 0));
    return *static_cast<Shared*>(start);
}

template <typename Shared, typename... Arguments>
void launchResident(void (*kernel)(Schedule, Arguments...), const Schedule& schedule, cudaStream_t stream,
                    std::type_identity_t<Arguments>... arguments)
{
    static_assert(sizeof(Shared) <= 227 * 1024);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
    int device = 0;
    check(cudaGetDevice(&device));
    const int grid = std::min(deviceAttribute(cudaDevAttrMultiProcessorCount, device), schedule.jobCount());
    launchChained(kernel, {static_cast<unsigned>(grid), threads, sizeof(Shared)}, true, stream, schedule, arguments...);
}

} // namespace spamm::cuda::hopper
