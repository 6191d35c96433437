#pragma once

#include "compute/cuda/kernels/common.cuh"
#include "compute/cuda/kernels/schedule.h"

namespace spamm::cuda::hopper {

/// Lets one warp write its thread block's share of the idle jobs, a strip at a time. With strong decay they are most
/// of C, and written between steps they cost no time: memory has little to do while the tensor cores work.
template <typename Layout, typename Sum>
class IdleFiller {
public:
    __device__ IdleFiller(const Schedule& schedule, const MatrixView& c, const Activation& activation)
        : m_schedule(schedule), m_c(c), m_activation(activation)
    {
    }

    /// Returns false once there is nothing left to write.
    __device__ bool fillStrip(int busyJobs)
    {
        const int job = busyJobs + m_filled / stripsPerJob * static_cast<int>(gridDim.x) + static_cast<int>(blockIdx.x);
        if (job >= m_schedule.jobCount()) {
            return false;
        }
        const Patch patch =
            patchOfJob<Layout>(m_schedule.jobs[job].patch, m_filled % stripsPerJob / blocksPerPatchEdge);
        const int row = patch.row * patchEdge + m_filled % blocksPerPatchEdge * blockEdge;
        const int col = patch.col * patchEdge;
        ++m_filled;
        if (row < m_c.rows && col < m_c.cols) {
            const Sum value = m_activation(Sum{0});
            auto* to = elementAt<Sum>(m_c, row, col + 2 * laneIndex());
#pragma unroll 2
            for (int line = 0; line < blockEdge; ++line, to += m_c.stride) {
                storeResultPair(to, value, value);
                storeResultPair(to + 2 * lanesPerWarp, value, value);
            }
        }
        return true;
    }

private:
    static constexpr int stripsPerJob = Layout::patches * blocksPerPatchEdge;

    const Schedule& m_schedule;
    const MatrixView& m_c;
    const Activation& m_activation;
    int m_filled = 0;
};

} // namespace spamm::cuda::hopper
