#pragma once

#include "compute/cuda/kernels/dealt_sums.cuh"

#include <cuda_pipeline_primitives.h>

namespace spamm::cuda::portable {

inline constexpr int warps = 8;
inline constexpr int threads = warps * lanesPerWarp;

/// Stages are what fits: Turing gives a thread block 64 KiB, and some GPUs that run the code for Ampere 99 KiB.
template <typename Input>
SPAMM_HOST_DEVICE constexpr int stagesFor(int architecture)
{
    if (architecture < 80) {
        return 1; // Copies are not asynchronous there anyway.
    }
    return sizeof(Input) == 8 && architecture < 90 ? 2 : 4;
}

#ifdef __CUDA_ARCH__
inline constexpr int compiledArchitecture = __CUDA_ARCH__ / 10;
#else
inline constexpr int compiledArchitecture = 0;
#endif

/// What one barrier hands over.
template <typename Input>
struct Stage {
    static constexpr int sliceCount = sizeof(Input) == 2 ? 2 : 1;
    Slice<Input> slices[sliceCount];
};

/// The l that have work, among as many as there are threads.
struct WorkList {
    BlockMask masks[threads];
    int indices[threads];
    int countOfWarp[warps];
};

/// The next job of the schedule, or false if the work was cancelled.
__device__ inline bool takeJob(const Schedule& schedule, Job& job)
{
    __shared__ int ticket;
    if (threadIdx.x == 0) {
        ticket = atomicAdd(schedule.ticket, 1);
    }
    __syncthreads();
    if (ticket >= schedule.jobCount()) {
        return false;
    }
    job = schedule.jobs[ticket];
    return true;
}

/// Lets a thread block find a patch's products within a band, and stream them through shared memory.
template <typename Math>
class BandAdder {
public:
    using Input = Math::Input;

    __device__ BandAdder(const Operands& operands, Patch patch, WorkList& list, Stage<Input>* stages)
        : m_operands(operands), m_patch(patch), m_list(list), m_stages(stages)
    {
    }

    __device__ DealtSums<Math>& sums() { return m_sums; }

    /// Adds the products of the band in order of l. Returns whether there were any.
    __device__ bool add(const NormsByDepth& norms, Band band)
    {
        const int sliceShift = __ffs(static_cast<int>(norms.tile) / blockEdge) - 1;
        bool any = false;
        for (int first = 0; first < norms.tiles.k; first += threads) {
            const int listed = listWork(norms, first, band);
            if (listed > 0) {
                addListed(listed << sliceShift, sliceShift);
                any = true;
            }
        }
        return any;
    }

private:
    static constexpr int stageCount = stagesFor<Input>(compiledArchitecture);
    static constexpr int slicesPerStage = Stage<Input>::sliceCount;

    __device__ int listWork(const NormsByDepth& norms, int first, Band band)
    {
        const int l = first + static_cast<int>(threadIdx.x);
        const BlockMask mask = l >= norms.tiles.k ? 0 : withTileEdge(norms.tile, [&](auto edge) {
            return blockMask<decltype(edge)::value>(norms, m_patch, l, band);
        });
        const unsigned ballot = ballotOf(mask != 0);
        if (laneIndex() == 0) {
            m_list.countOfWarp[m_warp] = __popc(ballot);
        }
        __syncthreads(); // Also ends the use of the previous list and stages.
        int place = placeInBallot(ballot);
        int listed = 0;
#pragma unroll
        for (int warp = 0; warp < warps; ++warp) {
            place += warp < m_warp ? m_list.countOfWarp[warp] : 0;
            listed += m_list.countOfWarp[warp];
        }
        if (mask != 0) {
            m_list.masks[place] = mask;
            m_list.indices[place] = l;
        }
        __syncthreads();
        return listed;
    }

    /// A listed l is 1 << sliceShift slices.
    __device__ void addListed(int slices, int sliceShift)
    {
        const auto forEachSlice = [&](int step, const auto& function) {
#pragma unroll
            for (int part = 0; part < slicesPerStage; ++part) {
                const int slice = step * slicesPerStage + part;
                if (slice < slices) {
                    function(slice, m_stages[static_cast<unsigned>(step) % stageCount].slices[part]);
                }
            }
        };
        const auto load = [&](int step) {
            forEachSlice(step, [&](int slice, Slice<Input>& to) {
                const int item = slice >> sliceShift;
                const int inMatrix = (m_list.indices[item] << sliceShift) + slice - (item << sliceShift);
                loadSlice(inMatrix * blockEdge, m_list.masks[item], to);
            });
            __pipeline_commit();
        };
#pragma unroll 1
        for (int step = 0; step < stageCount - 1; ++step) {
            load(step);
        }
        for (int step = 0; step * slicesPerStage < slices; ++step) {
            if constexpr (stageCount == 1) {
                __syncthreads();
                load(step);
            }
            __pipeline_wait_prior(stageCount > 1 ? stageCount - 2 : 0);
            __syncthreads();
            if constexpr (stageCount > 1) {
                load(step + stageCount - 1);
            }
            forEachSlice(step, [&](int slice, const Slice<Input>& from) {
                m_sums.add(from, m_list.masks[slice >> sliceShift]);
            });
        }
    }

    /// Fetches only the block rows of A and block columns of B that the mask uses.
    __device__ void loadSlice(int k, BlockMask mask, Slice<Input>& to) const
    {
        constexpr int width = Packet<Input>::size;
        constexpr int rounds = patchEdge * blockEdge / width / threads;
        const unsigned element = threadIdx.x * width;

        const unsigned row = element / blockEdge;
        const unsigned colOfA = element % blockEdge;
        const Input* fromA = elementAt<Input>(m_operands.a, m_patch.row * patchEdge + row, k + colOfA);
        const BlockMask fromOwnRow = mask >> (row / blockEdge * 8);
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            constexpr int rows = patchEdge / rounds;
            if ((fromOwnRow >> (round * rows / blockEdge * 8) & 0xffU) != 0) {
                __pipeline_memcpy_async(&to.a[row + round * rows][colOfA], fromA + round * rows * m_operands.a.stride,
                                        sizeof(Packet<Input>));
            }
        }

        const unsigned col = element % patchEdge;
        const unsigned rowOfB = element / patchEdge;
        if ((mask & 0x0101010101010101ULL << (col / blockEdge)) != 0) {
            const Input* fromB = elementAt<Input>(m_operands.b, k + rowOfB, m_patch.col * patchEdge + col);
#pragma unroll
            for (int round = 0; round < rounds; ++round) {
                constexpr int rows = blockEdge / rounds;
                __pipeline_memcpy_async(&to.b[rowOfB + round * rows][col], fromB + round * rows * m_operands.b.stride,
                                        sizeof(Packet<Input>));
            }
        }
    }

    const Operands& m_operands;
    Patch m_patch;
    WorkList& m_list;
    Stage<Input>* m_stages;
    int m_warp = warpIndex();
    DealtSums<Math> m_sums{m_warp};
};

} // namespace spamm::cuda::portable
