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

/// B's tile is copied in boxes whose rows are the 128 bytes that get swizzled. Padding its rows instead takes boxes
/// that reach beyond a quarter, which slows the copy engine.
inline constexpr int boxCols = 32;
using BoxOfB = float[floatDepth][boxCols];
using FloatTileOfB = BoxOfB[patchEdge / boxCols];

__device__ inline void copyHalfOfB(const TensorMap& b, const int (&halves)[2], int half, FloatTileOfB& tile,
                                   CopyBatch& copies)
{
    copies.addOfB(b, halves[half], 0, 0, tile[2 * half]);
    copies.addOfB(b, halves[half], 0, boxCols, tile[2 * half + 1]);
}

/// The lane's two columns, in one row of a group of eight.
__device__ inline float2 pairOfLane(const FloatTileOfB& tile, int warp, int row, int eightRows)
{
    const int col = columnOfLane(warp) % boxCols;
    const auto* box = reinterpret_cast<const std::byte*>(tile[warp * blockEdge / boxCols][8 * eightRows]);
    return *reinterpret_cast<const float2*>(box + swizzledOffset(row, col / 4) + col % 4 * sizeof(float));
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
