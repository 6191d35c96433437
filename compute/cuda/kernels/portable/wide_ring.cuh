#pragma once

#include "compute/cuda/kernels/barrier.cuh"
#include "compute/cuda/kernels/portable/wide_math.cuh"

#include <cuda_pipeline_primitives.h>

// The stages of the wide product, and how its warps wait for them. A stage is given by its offset in bytes. In each
// step a thread calls await(), reads current(), starts its copies to freed(), and calls advance().
namespace spamm::cuda::portable {

/// All warps start each step together.
template <int Stages>
class LockstepRing {
public:
    static constexpr int ahead = Stages - 1; ///< Steps that are loaded before they are needed.

    __device__ int current() const { return m_current; }
    __device__ int freed() const { return m_freed; }

    /// load(step, stage) starts and commits the copies of one of the first steps.
    template <typename Load>
    __device__ void start(const Load& load) const
    {
#pragma unroll 1
        for (int step = 0; step < ahead; ++step) {
            load(step, step * stageBytes);
        }
    }

    /// A single stage is loaded only now.
    template <typename Load>
    __device__ void await(const Load& loadCurrent) const
    {
        if constexpr (Stages == 1) {
            blockBarrier();
            loadCurrent();
        }
        __pipeline_wait_prior(0);
        blockBarrier();
    }

    __device__ void advance()
    {
        m_freed = m_current;
        m_current = m_current < ahead * stageBytes ? m_current + stageBytes : 0;
    }

    __device__ void drain() const { __pipeline_wait_prior(0); }

private:
    static_assert(Stages <= 2);

    /// Unlike __syncthreads(), warps may reach it at different places in the code.
    static __device__ void blockBarrier() { __barrier_sync(0); }

    int m_current = 0;
    int m_freed = ahead * stageBytes;
};

/// A warp may be a step ahead of the others, which evens out ragged masks and keeps the tensor cores fed between steps.
/// A step's barrier tells both that its copies have landed, and that all warps are done with the step two before it,
/// whose stage is then free.
template <int Stages>
class LooseRing {
public:
    static constexpr int ahead = 2;

    __device__ int current() const { return static_cast<int>(m_step % Stages) * stageBytes; }
    __device__ int freed() const { return static_cast<int>((m_step + ahead) % Stages) * stageBytes; }

    template <typename Load>
    __device__ void start(const Load& load) const
    {
        if (threadIdx.x < Stages) {
            barrierOf(threadIdx.x).initialise(wideWarps * lanesPerWarp);
        }
        __syncthreads();
#pragma unroll 1
        for (int step = 0; step < ahead; ++step) {
            load(step, step * stageBytes);
            arriveAt(step);
        }
    }

    template <typename Load>
    __device__ void await(const Load& /*loadCurrent*/) const
    {
        waitFor(m_step);
    }

    __device__ void advance() { arriveAt(m_step++ + ahead); }

    /// Nothing may land in the shared memory of the next thread block.
    __device__ void drain() const
    {
        waitFor(m_step);
        waitFor(m_step + 1);
    }

private:
    static_assert(Stages == 2 * ahead);

    static __device__ Barrier& barrierOf(unsigned step)
    {
        __shared__ Barrier barriers[Stages];
        return barriers[step % Stages];
    }

    static __device__ void waitFor(unsigned step) { barrierOf(step).wait(step / Stages % 2); }

    static __device__ void arriveAt(unsigned step)
    {
        __pipeline_arrive_on(barrierOf(step).state());
        barrierOf(step).arrive();
    }

    unsigned m_step = 0;
};

template <int Stages>
using StageRing = std::conditional_t<(Stages > 2), LooseRing<Stages>, LockstepRing<Stages>>;

} // namespace spamm::cuda::portable
