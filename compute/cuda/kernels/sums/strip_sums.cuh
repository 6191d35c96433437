#pragma once

#include "compute/cuda/kernels/mma.cuh"
#include "compute/cuda/kernels/sums/vectors.h"

namespace spamm::cuda {

inline constexpr int stripWarps = 4;

__device__ inline void apply(const VectorUpdate& update, Index entry, double added)
{
    update.sums[entry] = (update.keep == 0.0 ? 0.0 : update.keep * update.sums[entry]) + update.factor * added;
}

/// A warp's sums for 32 rows of a matrix times the vectors. The tensor cores do not mind which column or vector stands
/// where, as long as both operands agree. So lane (g, t) takes neighbours of each, which it loads at once: some columns
/// by t, and vectors 4g and up.
class StripSums {
public:
    static constexpr int rows = 2 * blockEdge;

    /// For two of this lane's columns. `a` has rows g and g + 8 of the first and then of the second, for each block.
    __device__ void add(const double (&a)[2][4], const Quad<double> ofFirst, const Quad<double> ofSecond)
    {
#pragma unroll
        for (int block = 0; block < 2; ++block) {
#pragma unroll
            for (int place = 0; place < 4; ++place) {
                const double b[] = {ofFirst.values[place], ofSecond.values[place]};
                mmaFp64(m_sums[block][place], a[block], b);
            }
        }
    }

    /// For a whole thread block, which has one strip. Adds up the sums of its warps in a fixed order.
    __device__ void finish(const VectorUpdate& update) const
    {
        __shared__ double ofWarps[stripWarps][rows * vectorCount];
#pragma unroll
        for (int at = 0; at < 32; ++at) {
            const int block = at / 16;
            const int place = at / 4 % 4;
            const int sum = at % 4;
            const int row = block * blockEdge + sum / 2 * 8 + laneIndex() / 4;
            const int vector = 4 * (laneIndex() % 4 * 2 + sum % 2) + place;
            ofWarps[threadIdx.x / lanesPerWarp][row * vectorCount + vector] = m_sums[block][place][sum];
        }
        __syncthreads();
        for (auto entry = static_cast<int>(threadIdx.x); entry < rows * vectorCount;
             entry += stripWarps * lanesPerWarp) {
            double total = 0.0;
            for (const auto& ofWarp : ofWarps) {
                total += ofWarp[entry];
            }
            apply(update, Index{blockIdx.x} * rows * vectorCount + entry, total);
        }
    }

private:
    double m_sums[2][4][4] = {};
};

} // namespace spamm::cuda
