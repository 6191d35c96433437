#include "compute/cuda/kernels/portable/product.h"

#include "compute/cuda/kernels/portable/take_job.cuh"
#include "compute/cuda/kernels/portable/wide_loader.cuh"
#include "compute/cuda/kernels/portable/wide_ring.cuh"
#include "compute/cuda/kernels/portable/wide_sums.cuh"
#include "compute/cuda/kernels/transfer/entries.h"

// The narrow precisions are so quick on tensor cores that loading decides. So a job has two patches, which share an
// operand, and walks the list of steps that the Hopper kernels do. Other instructions hardly overlap with
// mma.sync, so each one that a step can do without counts.
namespace spamm::cuda::portable {
namespace {

constexpr int threads = wideWarps * lanesPerWarp;

SPAMM_HOST_DEVICE constexpr int stagesFor(int architecture)
{
    constexpr int otherBytes = 1024;
    return (sharedKibibytesOf(architecture) * 1024 - otherBytes) / stageBytes;
}

static_assert(stagesFor(75) == 1 && stagesFor(80) == 2 && stagesFor(90) == 4);

/// Takes a thread block through the steps of its job.
template <typename Math>
class StepWalker {
public:
    __device__ StepWalker(const Operands& operands, const Step<typename Math::Layout>* steps, int count)
        : m_steps(steps),
          m_count(count),
          m_loader(operands, sharedAddress(dynamicSharedBytes()), m_warp),
          m_sums(m_warp, sharedAddress(dynamicSharedBytes()))
    {
    }

    __device__ WideSums<Math>& walk()
    {
        m_ownStarts = startsAt(min(laneIndex(), ahead));
        m_ring.start([&](int step, int stage) { m_loader.load(startsOfLane(step), stage); });
        for (int first = 0; first < m_count; first += lanesPerWarp) {
            walkBatch(first);
        }
        m_ring.drain();
        return m_sums;
    }

private:
    using Starts = StepLoader<Math>::Starts;
    using Blocks = WideSums<Math>::Blocks;

    static constexpr int stageCount = stagesFor(compiledArchitecture);
    static constexpr int ahead = StageRing<stageCount>::ahead;

    __device__ Starts startsAt(int step) const { return step < m_count ? m_loader.startsIn(m_steps[step]) : Starts{}; }
    __device__ Starts startsOfLane(int lane) const
    {
        return {ofLane(m_ownStarts.ofStrips, lane), ofLane(m_ownStarts.across, lane)};
    }

    /// Each lane reads what the warp needs to know of one step. A read in every step would stall it each time.
    __device__ void walkBatch(int first)
    {
        const int own = first + laneIndex();
        m_ownStarts = startsAt(own + ahead);
        const Blocks ownBlocks = own < m_count ? m_sums.blocksIn(m_steps[own].mask) : Blocks{};
        prefetchToCache(m_steps + min(own + ahead + lanesPerWarp, m_count - 1));
        const unsigned fullSteps = ballotOf(ownBlocks.areAll());
        const int count = uniform(min(m_count - first, lanesPerWarp));
        for (int lane = 0; lane < count;) {
            if (const int full = __clz(static_cast<int>(__brev(~(fullSteps >> lane)))); full > 0) {
                addFullSteps(lane, lane + full);
                lane += full;
            } else {
                addStep(startsOfLane(lane), {ofLane(ownBlocks.of[0], lane), ofLane(ownBlocks.of[1], lane)});
                ++lane;
            }
        }
    }

    __device__ void addFullSteps(int lane, int end)
    {
        Starts starts;
        const auto enter = [&] {
            starts = startsOfLane(lane);
            awaitStep(starts);
            return m_ring.current();
        };
        // With stages to spare, the copies start late and few at a time, where they hinder the products least.
        constexpr int firstRound = sizeof(typename Math::Input) == 2 ? 1 : 2;
        const auto beforeRound = [&](int round) {
            if (stageCount == 2 && round == 0) {
                m_loader.load(starts, m_ring.freed());
            } else if (stageCount > 2 && round >= firstRound && round < firstRound + StepLoader<Math>::parts) {
                m_loader.loadPart(round - firstRound, starts, m_ring.freed());
            }
        };
        m_sums.addFullSteps(enter, beforeRound, [&] {
            m_ring.advance();
            return ++lane < end;
        });
    }

    __device__ void addStep(const Starts& starts, const Blocks& blocks)
    {
        awaitStep(starts);
        if constexpr (ahead > 0) {
            m_loader.load(starts, m_ring.freed());
        }
        m_sums.add(m_ring.current(), blocks);
        m_ring.advance();
    }

    __device__ void awaitStep(const Starts& starts) const
    {
        m_ring.await([&] { m_loader.load(starts, m_ring.current()); });
    }

    const Step<typename Math::Layout>* m_steps;
    int m_count;
    int m_warp = warpIndex();
    StepLoader<Math> m_loader;
    WideSums<Math> m_sums;
    Starts m_ownStarts;
    StageRing<stageCount> m_ring;
};

template <typename Math>
__global__ void __launch_bounds__(threads, 1) wideProduct(Schedule schedule, const __grid_constant__ Operands operands)
{
    Job job;
    if (!takeJob(schedule, job)) {
        return;
    }
    const auto* steps = reinterpret_cast<const Step<typename Math::Layout>*>(schedule.steps) + job.firstStep;
    StepWalker<Math>(operands, steps, job.steps).walk().store(operands.c.entries, job);
}

template <typename Math>
void launch(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    const int sharedBytes = stagesFor(kernelArchitecture()) * stageBytes;
    check(cudaFuncSetAttribute(wideProduct<Math>, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes));
    wideProduct<Math><<<gridFor(schedule.roomForJobs(), 1), threads, sharedBytes, stream>>>(schedule, operands);
    check(cudaGetLastError());
}

} // namespace

void launchWideProduct(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    if (operands.precision == Precision::Tf32) {
        launch<WideTf32>(operands, schedule, stream);
    } else if (operands.precision == Precision::Fp16) {
        launch<Wide16Bit<__half>>(operands, schedule, stream);
    } else {
        launch<Wide16Bit<__nv_bfloat16>>(operands, schedule, stream);
    }
}

} // namespace spamm::cuda::portable
