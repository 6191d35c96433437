#pragma once

#include "compute/cuda/kernels/block_mask.cuh"
#include "compute/cuda/kernels/portable/block_math.cuh"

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
__device__ inline bool takeJob(const Schedule& schedule, PatchJob& job)
{
    __shared__ unsigned ticket;
    if (threadIdx.x == 0) {
        ticket = atomicAdd(schedule.ticket, 1);
    }
    __syncthreads();
    if (ticket >= static_cast<unsigned>(schedule.patchCount())) {
        return false;
    }
    job = schedule.jobs[ticket];
    return true;
}

/// A patch of C in the registers of a thread block.
///
/// Blocks are dealt to the warps like cards, every second row and every fourth column, so a tile of 32 or more gives
/// equal work to the four schedulers of a multiprocessor whichever tiles are valid.
template <typename Math>
class PatchSums {
public:
    using Input = Math::Input;
    using Sum = Math::Sum;

    __device__ PatchSums(const Operands& operands, Patch patch, WorkList& list, Stage<Input>* stages)
        : m_operands(operands), m_patch(patch), m_list(list), m_stages(stages)
    {
    }

    /// Adds the products of the band in order of l. Returns whether there were any.
    __device__ bool add(const NormMapsView& norms, Band band)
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

    __device__ void apply(const Activation& activation) { activate(m_sums, activation); }

    /// Calls function(row, col, first, second) for each pair of neighbouring sums of this thread.
    template <typename Function>
    __device__ void forEachPair(const Function& function) const
    {
#pragma unroll
        for (int block = 0; block < rowsOfWarp * colsOfWarp; ++block) {
#pragma unroll
            for (int pair = 0; pair < 4; ++pair) {
                function(blockRow(block / colsOfWarp) * blockEdge + pair % 2 * 8 + laneIndex() / 4,
                         blockCol(block % colsOfWarp) * blockEdge + pair / 2 * 8 + laneIndex() % 4 * 2,
                         m_sums[8 * block + 2 * pair], m_sums[8 * block + 2 * pair + 1]);
            }
        }
    }

private:
    static constexpr int rowsOfWarp = 4;
    static constexpr int colsOfWarp = 2;
    static constexpr int stageCount = stagesFor<Input>(compiledArchitecture);
    static constexpr int slicesPerStage = Stage<Input>::sliceCount;
    static constexpr BlockMask blocksOfFirstWarp = 0x0011001100110011;

    __device__ int blockRow(int own) const { return 2 * own + m_warp % 2; }
    __device__ int blockCol(int own) const { return 4 * own + m_warp / 2; }

    __device__ int listWork(const NormMapsView& norms, int first, Band band)
    {
        const int l = first + static_cast<int>(threadIdx.x);
        const BlockMask mask = l >= norms.tiles.k ? 0 : withTileEdge(norms.tile, [&](auto edge) {
            return blockMask<decltype(edge)::value>(norms, m_patch, l, band);
        });
        const unsigned ballot = __ballot_sync(allLanes, mask != 0);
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
                loadSlice(Index{inMatrix} * blockEdge, m_list.masks[item], to);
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
                const BlockMask own = m_list.masks[slice >> sliceShift] >> (8 * blockRow(0) + blockCol(0));
                if ((own & blocksOfFirstWarp) == blocksOfFirstWarp) {
                    multiplySlice(from, blocksOfFirstWarp); // Compiled without the tests.
                } else if ((own & blocksOfFirstWarp) != 0) {
                    multiplySlice(from, own);
                }
            });
        }
    }

    /// Fetches only the block rows of A and block columns of B that the mask uses.
    __device__ void loadSlice(Index k, BlockMask mask, Slice<Input>& to) const
    {
        constexpr int width = Packet<Input>::size;
        unsigned usedCols = static_cast<unsigned>(mask) | static_cast<unsigned>(mask >> 32U);
        usedCols |= usedCols >> 16U;
        usedCols |= usedCols >> 8U;
#pragma unroll
        for (int round = 0; round < patchEdge * blockEdge / width / threads; ++round) {
            const unsigned element = (round * threads + threadIdx.x) * width;
            const unsigned row = element / blockEdge;
            if (((mask >> (row / blockEdge * 8)) & 0xffU) != 0) {
                const unsigned depth = element % blockEdge;
                __pipeline_memcpy_async(&to.a[row][depth],
                                        elementAt<Input>(m_operands.a, Index{m_patch.row} * patchEdge + row, k + depth),
                                        sizeof(Packet<Input>));
            }
            const unsigned col = element % patchEdge;
            if (((usedCols >> (col / blockEdge)) & 1U) != 0) {
                const unsigned depth = element / patchEdge;
                __pipeline_memcpy_async(&to.b[depth][col],
                                        elementAt<Input>(m_operands.b, k + depth, Index{m_patch.col} * patchEdge + col),
                                        sizeof(Packet<Input>));
            }
        }
    }

    /// `own` is shifted so that this warp's blocks lie where the first warp's do.
    __device__ __forceinline__ void multiplySlice(const Slice<Input>& slice, BlockMask own)
    {
#pragma unroll
        for (int k = 0; k < blockEdge; k += Math::depth) {
            // Unused columns hold stale values, but reading them costs less than testing for them.
            const decltype(Math::loadB(nullptr)) b[colsOfWarp] = {Math::loadB(&slice.b[k][blockCol(0) * blockEdge]),
                                                                  Math::loadB(&slice.b[k][blockCol(1) * blockEdge])};
#pragma unroll
            for (int row = 0; row < rowsOfWarp; ++row) {
                const auto ofRow = static_cast<unsigned>(own >> (16 * row)) & 0x11U;
                if (ofRow != 0) {
                    const auto a = Math::loadA(&slice.a[blockRow(row) * blockEdge][k]);
#pragma unroll
                    for (int col = 0; col < colsOfWarp; ++col) {
                        if (((ofRow >> (4 * col)) & 1U) != 0) {
                            Math::multiply(m_sums + 8 * (row * colsOfWarp + col), a, b[col]);
                        }
                    }
                }
            }
        }
    }

    const Operands& m_operands;
    Patch m_patch;
    WorkList& m_list;
    Stage<Input>* m_stages;
    int m_warp = warpIndex();
    Sum m_sums[rowsOfWarp * colsOfWarp * 8] = {};
};

} // namespace spamm::cuda::portable
