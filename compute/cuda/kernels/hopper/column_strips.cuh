#pragma once

#include "compute/cuda/kernels/hopper/pipeline.cuh"

// What the two kernels for fp32 values share. They compute Cᵀ = Bᵀ·Aᵀ: wgmma wants its shared operand with k along
// the rows, which A has, while the other operand comes from registers, into which B can be read in any order.
//
// So a warp owns 16 columns of the patch. Lane (g, t) takes columns 2g and 2g + 1 as its rows g and g + 8, and can
// then load and store them as a pair.
namespace spamm::cuda::hopper {

/// A row of A's tile is then the 128 bytes that the copy engine swizzles.
inline constexpr int floatDepth = 2 * blockEdge;
static_assert(floatDepth == SplitJobs::slicesPerStep * blockEdge && floatDepth == Tf32Jobs::slicesPerStep * blockEdge);

/// Within the half of the patch that the warp's group owns.
__device__ inline int columnOfLane(int warp)
{
    return warp % warpsPerGroup * blockEdge + laneIndex() / 4 * 2;
}

__device__ inline void storeColumnStrip(const float* sums, const MatrixView& c, const Quarters& target, int warp)
{
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        if (const int slot = target.at(half, warp / warpsPerGroup); slot >= 0) {
            const Corner<float> corner(c, slot, laneIndex() % 4 * 2, columnOfLane(warp));
            const float* from = sums + half * sumsPerStrip / 2;
#pragma unroll
            for (int sum = 0; sum < sumsPerStrip / 2; sum += 4) {
                storeResultPair(corner, 2 * sum, 0, from[sum], from[sum + 2]);
                storeResultPair(corner, 2 * sum + 1, 0, from[sum + 1], from[sum + 3]);
            }
        }
    }
}

} // namespace spamm::cuda::hopper
