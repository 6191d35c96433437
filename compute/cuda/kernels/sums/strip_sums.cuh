#pragma once

#include "compute/cuda/kernels/sums/strip.cuh"

#include <algorithm>

namespace spamm::cuda {

/// The strips along x, and the thread blocks that share each along y.
inline dim3 stripGridFor(Index rows, Index cols)
{
    const unsigned strips = gridFor(rows, stripRows);
    return {strips, std::clamp(mostStripBlocks / strips, 1U, std::min(8U, gridFor(cols, 2 * patchEdge)))};
}

/// A warp's sums for 32 rows of a matrix times the vectors. The tensor cores do not mind which column or vector stands
/// where, as long as both operands agree. So lane (g, t) takes neighbours of each, which it loads at once: some columns
/// by t, and vectors 4g and up.
class StripSums {
public:
    /// For each block of 16 rows, and each of the four vectors that a lane loads: the tensor cores' four sums.
    template <typename Real>
    using Sums = Real[2][4][4];

    /// Adds sums in fp32, which count in 2 to this power.
    __device__ void addScaled(const Sums<float>& sums, int exponent)
    {
        const double unit = scalbn(1.0, exponent);
#pragma unroll
        for (int at = 0; at < 32; ++at) {
            m_sums[at / 16][at / 4 % 4][at % 4] += unit * sums[at / 16][at / 4 % 4][at % 4];
        }
    }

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

    /// For a whole thread block, which has one strip. Adds up the sums of its warps, and the last to arrive those of
    /// the blocks, in a fixed order.
    __device__ void finish(const VectorUpdate& update) const
    {
        __shared__ Quad<double> ofWarps[stripWarps][stripEntries / 4];
#pragma unroll
        for (int at = 0; at < 8; ++at) {
            const auto& own = m_sums[at / 4];
            const int sum = at % 4;
            const int row = at / 4 * blockEdge + sum / 2 * 8 + laneIndex() / 4;
            ofWarps[threadIdx.x / lanesPerWarp][row * vectorCount / 4 + laneIndex() % 4 * 2 + sum % 2] = {
                {own[0][sum], own[1][sum], own[2][sum], own[3][sum]}};
        }
        __syncthreads();
        StripPart total;
        for (const auto& ofWarp : ofWarps) {
            addTo(total, StripPart::from(ofWarp[0].values));
        }
        if (gridDim.y > 1) {
            total.to(partialsOf(update, blockIdx.y));
            if (!isLastToArrive(update)) {
                return;
            }
            total = {};
#pragma unroll 2
            for (unsigned part = 0; part < gridDim.y; ++part) {
#pragma unroll
                for (int own = 0; own < 8; ++own) {
                    total[own] += __ldcg(partialsOf(update, part) + StripPart::placeOf(own / 4) + own % 4);
                }
            }
        }
        StripPart sums =
            update.keep == 0.0 ? StripPart{} : StripPart::from(update.sums.entries + Index{blockIdx.x} * stripEntries);
#pragma unroll
        for (int own = 0; own < 8; ++own) {
            sums[own] = update.keep * sums[own] + update.factor * total[own];
        }
        sums.store(update.sums);
    }

private:
    static __device__ void addTo(StripPart& total, StripPart part)
    {
#pragma unroll
        for (int own = 0; own < 8; ++own) {
            total[own] += part[own];
        }
    }

    static __device__ double* partialsOf(const VectorUpdate& update, unsigned part)
    {
        return update.partials + Index{blockIdx.x * gridDim.y + part} * stripEntries;
    }

    static __device__ bool isLastToArrive(const VectorUpdate& update)
    {
        __threadfence();
        __syncthreads();
        const bool isLast = threadIdx.x == 0 && atomicInc(update.arrivals + blockIdx.x, gridDim.y - 1) == gridDim.y - 1;
        __threadfence();
        return __syncthreads_or(isLast ? 1 : 0) != 0;
    }

    Sums<double> m_sums = {};
};

} // namespace spamm::cuda
