#include "compute/cuda/kernels/vectors.h"

#include "compute/cuda/kernels/mma.cuh"

#include <cub/block/block_reduce.cuh>

namespace spamm::cuda {
namespace {

constexpr int threads = 256;

__device__ void apply(const VectorUpdate& update, Index entry, double added)
{
    update.sums[entry] = (update.keep == 0.0 ? 0.0 : update.keep * update.sums[entry]) + update.factor * added;
}

__global__ void addVectors(const double* vectors, Index entries, VectorUpdate update)
{
    if (const Index entry = globalThreadIndex(); entry < entries) {
        apply(update, entry, vectors[entry]);
    }
}

__global__ void dotVectors(const double* one, const double* other, Index entries, double* partials)
{
    using Reduce = cub::BlockReduce<double, threads>;
    __shared__ Reduce::TempStorage storage;
    double sum = 0.0;
#pragma unroll 4
    for (Index entry = globalThreadIndex(); entry < entries; entry += Index{partialDots} * threads) {
        sum = fma(one[entry], other[entry], sum);
    }
    sum = Reduce(storage).Sum(sum);
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = sum;
    }
}

/// A warp's sums for 32 rows of the matrix. The tensor cores do not mind which column or vector stands where, as long
/// as both operands agree. So lane (g, t) takes four neighbours of each, which it loads at once: columns 4t and up of
/// each block of 16, and vectors 4g and up.
class StripSums {
public:
    static constexpr int rows = 2 * blockEdge;

    /// `strip` is the first entry of the rows within their quarter, and `vectors` that of the quarter's first column.
    template <typename Entry>
    __device__ void add(const Entry* strip, const double* vectors)
    {
        const int g = laneIndex() / 4;
        const int t = laneIndex() % 4;
#pragma unroll 2
        for (int col = 4 * t; col < quarterEdge; col += blockEdge) {
            Quad<Entry> a[rows / 8];
            Quad<double> b[4];
#pragma unroll
            for (int part = 0; part < 4; ++part) {
                a[part] = *reinterpret_cast<const Quad<Entry>*>(strip + ((8 * part + g) * quarterEdge + col));
                b[part] = *reinterpret_cast<const Quad<double>*>(vectors + ((col + part) * vectorCount + 4 * g));
            }
            addBlocks(a, b);
        }
    }

    /// Calls visit(row, vector, sum) for this lane's sums.
    template <typename Visit>
    __device__ void forEach(const Visit& visit) const
    {
#pragma unroll
        for (int at = 0; at < 32; ++at) {
            const int block = at / 16;
            const int place = at / 4 % 4;
            const int sum = at % 4;
            visit(block * blockEdge + sum / 2 * 8 + laneIndex() / 4, 4 * (laneIndex() % 4 * 2 + sum % 2) + place,
                  m_sums[block][place][sum]);
        }
    }

private:
    template <typename Entry>
    __device__ void addBlocks(const Quad<Entry> (&a)[4], const Quad<double> (&b)[4])
    {
#pragma unroll
        for (int depth = 0; depth < 4; depth += 2) {
#pragma unroll
            for (int block = 0; block < 2; ++block) {
                const Quad<Entry>& upper = a[2 * block];
                const Quad<Entry>& lower = a[2 * block + 1];
                const double ofA[] = {upper.values[depth], lower.values[depth], upper.values[depth + 1],
                                      lower.values[depth + 1]};
#pragma unroll
                for (int place = 0; place < 4; ++place) {
                    const double ofB[] = {b[depth].values[place], b[depth + 1].values[place]};
                    mmaFp64(m_sums[block][place], ofA, ofB);
                }
            }
        }
    }

    double m_sums[2][4][4] = {};
};

constexpr int stripWarps = 4;

/// One thread block for each strip. Its warps take the quarters in turn, and then add up their sums in a fixed order.
template <typename Entry>
__global__ void __launch_bounds__(stripWarps* lanesPerWarp)
    timesVectors(MatrixView matrix, const double* vectors, VectorUpdate update)
{
    __shared__ double ofWarps[stripWarps][StripSums::rows * vectorCount];
    const Index firstRow = Index{blockIdx.x} * StripSums::rows;
    const PatchRow patches = matrix.patchRows[firstRow / patchEdge];
    const auto rowInPatch = static_cast<int>(firstRow % patchEdge);
    const int warp = warpIndex();
    StripSums sums;
    for (int half = warp; half < 2 * patches.count; half += stripWarps) {
        const PatchRecord patch = matrix.patches[patches.first + half / 2];
        const int col = half % 2 * quarterEdge;
        if (const Entry* strip = entryAt<Entry>(matrix.entries, patch.quarters, rowInPatch, col)) {
            sums.add(strip, vectors + (Index{patch.col} * patchEdge + col) * vectorCount);
        }
    }
    sums.forEach([&](int row, int vector, double sum) { ofWarps[warp][row * vectorCount + vector] = sum; });
    __syncthreads();
    for (auto entry = static_cast<int>(threadIdx.x); entry < StripSums::rows * vectorCount;
         entry += stripWarps * lanesPerWarp) {
        double total = 0.0;
        for (const auto& ofWarp : ofWarps) {
            total += ofWarp[entry];
        }
        apply(update, firstRow * vectorCount + entry, total);
    }
}

} // namespace

void launchAddVectors(const double* vectors, Index entries, const VectorUpdate& update, cudaStream_t stream)
{
    addVectors<<<gridFor(entries, threads), threads, 0, stream>>>(vectors, entries, update);
    check(cudaGetLastError());
}

void launchTimesVectors(const MatrixView& matrix, Precision precision, const double* vectors,
                        const VectorUpdate& update, cudaStream_t stream)
{
    withResultType(precision, [&]<typename Entry>(Entry) {
        timesVectors<Entry>
            <<<gridFor(matrix.rows, StripSums::rows), stripWarps * lanesPerWarp, 0, stream>>>(matrix, vectors, update);
    });
    check(cudaGetLastError());
}

void launchDot(const double* one, const double* other, Index entries, double* partials, cudaStream_t stream)
{
    dotVectors<<<partialDots, threads, 0, stream>>>(one, other, entries, partials);
    check(cudaGetLastError());
}

} // namespace spamm::cuda
