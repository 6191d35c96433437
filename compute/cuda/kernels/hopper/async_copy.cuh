#pragma once

#include "compute/cuda/kernels/barrier.cuh"
#include "compute/cuda/kernels/common.cuh"
#include "compute/cuda/kernels/hopper/tensor_map.h"

namespace spamm::cuda::hopper {

/// Makes ordinary stores to shared memory visible to the copy engine and to wgmma.
__device__ inline void publishToAsyncUnits()
{
    ptx::fence_proxy_async(ptx::space_shared);
}

/// The copies of one step. Its barrier completes once the batch is closed and all of them have landed.
///
/// Each copies the map's box, which must be as large as `to`, from a half as Halves gives it. A negative half is left
/// out.
class CopyBatch {
public:
    explicit __device__ CopyBatch(Barrier& landed) : m_landed(landed) {}

    /// All rows of the quarter, from `depth` columns further on.
    template <typename Box>
    __device__ void addOfA(const TensorMap& map, int half, int depth, Box& to)
    {
        if (half >= 0) {
            add(map, half, 0, (half & (quarterEdge - 1)) + depth, to);
        }
    }

    /// From `depth` rows further on, and from column `col` of the quarter.
    template <typename Box>
    __device__ void addOfB(const TensorMap& map, int half, int depth, int col, Box& to)
    {
        if (half >= 0) {
            add(map, half, (half & (quarterEdge - 1)) + depth, col, to);
        }
    }

    __device__ void close()
    {
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, m_landed.state(), m_bytes);
    }

private:
    template <typename Box>
    __device__ void add(const TensorMap& map, int half, int row, int col, Box& to)
    {
        const auto slot = static_cast<int>(static_cast<unsigned>(half) / quarterEdge);
        const std::int32_t corner[] = {map.array.firstColOf(slot) + col, map.array.firstRowOf(slot) + row};
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, &to, &map.encoded, corner, m_landed.state());
        m_bytes += sizeof(Box);
    }

    Barrier& m_landed;
    std::uint32_t m_bytes = 0;
};

/// Where the copy engine puts a 16-byte piece of a 128-byte row, so that a column of pieces covers all banks.
__device__ inline int swizzledOffset(int row, int piece)
{
    return row * 128 + (piece ^ (row % 8)) * 16;
}

} // namespace spamm::cuda::hopper
