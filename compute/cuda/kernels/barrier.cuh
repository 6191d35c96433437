#pragma once

#include <cuda/ptx>

#include <cstdint>

namespace spamm::cuda {

namespace ptx = ::cuda::ptx;

/// A barrier in shared memory that counts arrivals, and the copies that are to land. It needs compute capability 9.0.
class Barrier {
public:
    __device__ void initialise(int arrivals) { ptx::mbarrier_init(&m_state, arrivals); }
    __device__ void arrive() { ptx::mbarrier_arrive(&m_state); }

    /// Returns once the phase of this parity is complete.
    __device__ void wait(unsigned parity)
    {
        while (!ptx::mbarrier_try_wait_parity(&m_state, parity)) {
        }
    }

    __device__ std::uint64_t* state() { return &m_state; }

private:
    std::uint64_t m_state;
};

} // namespace spamm::cuda
