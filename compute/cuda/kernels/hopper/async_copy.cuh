#pragma once

#include "compute/cuda/kernels/common.cuh"

#include <cuda.h>

namespace spamm::cuda::hopper {

/// A barrier in shared memory that counts arrivals, and the bytes that the copy engine delivers.
class Barrier {
public:
    __device__ void initialise(int arrivals)
    {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sharedAddress(this)), "r"(arrivals) : "memory");
    }

    __device__ void arrive()
    {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(sharedAddress(this)) : "memory");
    }

    __device__ void expect(int bytes)
    {
        asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;" ::"r"(sharedAddress(this)), "r"(bytes) : "memory");
    }

    /// Returns once the phase of this parity is complete.
    __device__ void wait(unsigned parity)
    {
        asm volatile("{ .reg .pred done;\n"
                     "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                     "@!done bra again; }" ::"r"(sharedAddress(this)),
                     "r"(parity)
                     : "memory");
    }

private:
    std::uint64_t m_state;
};

/// Makes ordinary stores to shared memory visible to the copy engine and to wgmma.
__device__ inline void publishToAsyncUnits()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/// The copies of one step. Its barrier completes once the batch is closed and all of them have landed.
class CopyBatch {
public:
    explicit __device__ CopyBatch(Barrier& landed) : m_landed(landed) {}

    /// Copies the map's box from (row, col). It must be as large as `to`.
    template <typename Box>
    __device__ void add(const CUtensorMap& map, int row, int col, Box& to)
    {
        m_landed.expect(sizeof(Box));
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1, {%2, %3}], [%4];" ::"r"(sharedAddress(&to)),
                     "l"(&map), "r"(col), "r"(row), "r"(sharedAddress(&m_landed))
                     : "memory");
    }

    __device__ void close() { m_landed.arrive(); }

private:
    Barrier& m_landed;
};

/// Where the copy engine puts a 16-byte piece of a 128-byte row, so that a column of pieces covers all banks.
__device__ inline int swizzledOffset(int row, int piece)
{
    return row * 128 + (piece ^ (row % 8)) * 16;
}

} // namespace spamm::cuda::hopper
