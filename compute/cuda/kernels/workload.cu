#include "compute/cuda/kernels/workload.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/common.cuh"

namespace spamm::cuda {
namespace {

constexpr int threads = 128;
constexpr int rowsPerThread = 4;

__global__ void countWorkload(const double* normsA, const double* normsB, Shape tiles, double threshold,
                              std::int32_t* workload, double* bounds)
{
    const Index firstRow = globalThreadIndex() / tiles.n * rowsPerThread;
    const Index col = globalThreadIndex() % tiles.n;
    if (firstRow >= tiles.m) {
        return;
    }
    const double* rowsOfA[rowsPerThread];
#pragma unroll
    for (int row = 0; row < rowsPerThread; ++row) {
        rowsOfA[row] = normsA + min(firstRow + row, tiles.m - 1) * tiles.k;
    }
    std::int32_t valid[rowsPerThread] = {};
    double skipped[rowsPerThread] = {};
#pragma unroll 8
    for (int l = 0; l < static_cast<int>(tiles.k); ++l) {
        const double normB = __ldg(normsB + l * tiles.n + col);
#pragma unroll
        for (int row = 0; row < rowsPerThread; ++row) {
            const double product = __ldg(rowsOfA[row] + l) * normB;
            valid[row] += product >= threshold ? 1 : 0;
            skipped[row] += product >= threshold ? 0.0 : product;
        }
    }
#pragma unroll
    for (int row = 0; row < rowsPerThread; ++row) {
        if (firstRow + row < tiles.m) {
            workload[(firstRow + row) * tiles.n + col] = valid[row];
            bounds[(firstRow + row) * tiles.n + col] = skipped[row];
        }
    }
}

} // namespace

void launchWorkload(const double* normsA, const double* normsB, const Shape& tiles, double threshold,
                    std::int32_t* workload, double* bounds, cudaStream_t stream)
{
    countWorkload<<<gridFor(ceilDiv(tiles.m, rowsPerThread) * tiles.n, threads), threads, 0, stream>>>(
        normsA, normsB, tiles, positiveThreshold(threshold), workload, bounds);
    check(cudaGetLastError());
}

} // namespace spamm::cuda
