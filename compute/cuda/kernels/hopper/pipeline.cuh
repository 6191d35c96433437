#pragma once

#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/hopper/async_copy.cuh"
#include "compute/cuda/kernels/hopper/wgmma.cuh"
#include "compute/cuda/kernels/schedule/step.cuh"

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

/// Where a job's patches of C go.
template <typename Layout>
struct Targets {
    Quarters of[Layout::patches];
};

template <typename Layout>
struct StepHeader {
    StepMask<Layout> mask;
    Targets<Layout> targets; ///< Only in the last step of a job.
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

    /// For the loading warp. load(stage, step, copies) starts a step's copies.
    template <typename Load>
    __device__ void produce(const Schedule& schedule, const Load& load)
    {
        awaitPreviousKernel(); // The other warps touch global memory only after a step has reached them.
        const int jobs = schedule.counters->jobs;
        RingCursor<Stages> cursor;
        for (Position last = Position::EndOfJob; last != Position::EndOfWork;) {
            const int ticket = takeFrom(&schedule.counters->ticket, 1);
            last = ticket < jobs ? Position::EndOfJob : Position::EndOfWork;
            const Job job = ticket < jobs ? schedule.ordered[ticket] : Job{};
            const auto* listed = reinterpret_cast<const Step<Layout>*>(schedule.steps) + job.firstStep;
            const int steps = max(job.steps, 1); // A step with an empty mask stands for a job of zeros, or the end.

            // Each lane fetches one step's record, and later takes its turn to send it.
            for (int first = 0; first < steps; first += lanesPerWarp) {
                const int index = first + laneIndex();
                const Step<Layout> own = index < job.steps ? listed[index] : Step<Layout>{};
#pragma unroll 1
                for (int lane = 0; lane < min(steps - first, lanesPerWarp); ++lane, cursor.advance()) {
                    released[cursor.stage].wait(cursor.parity ^ 1U);
                    if (lane == laneIndex()) {
                        send(own, job, index + 1 == steps ? last : Position::InsideJob, cursor.stage, load);
                    }
                    __syncwarp();
                }
            }
        }
    }

    /// For the multiplying warps. Each job starts from a copy of `zero`; multiply(sums, cursor, mask) runs for each of
    /// its steps, and then store(sums, targets).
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
            const Targets<Layout> targets = headers[cursor.stage].targets;
            released[cursor.stage].arrive();
            store(sums, targets);
        }
    }

private:
    template <typename Load>
    __device__ void send(const Step<Layout>& step, const Job& job, Position position, int stage, const Load& load)
    {
        CopyBatch copies(loaded[stage]);
        if (job.steps > 0) {
            load(stage, step, copies);
        }
        StepHeader<Layout>& header = headers[stage];
        header.mask = step.mask;
        header.position = position;
        if (position == Position::EndOfJob) {
            header.targets.of[0] = job.first;
            if constexpr (Layout::patches == 2) {
                header.targets.of[1] = job.second;
            }
        }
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
    const Index grid = std::min<Index>(deviceAttribute(cudaDevAttrMultiProcessorCount, device), schedule.roomForJobs());
    launchChained(kernel, {static_cast<unsigned>(grid), threads, sizeof(Shared)}, true, stream, schedule, arguments...);
}

} // namespace spamm::cuda::hopper
