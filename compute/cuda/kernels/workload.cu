#include "compute/cuda/kernels/workload.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/common.cuh"

namespace spamm::cuda {
namespace {

constexpr int threads = 128;
constexpr int rowsPerThread = 4;

__global__ void countWorkload(NormMapsView norms, double threshold, std::int32_t* workload, double* bounds)
{
    const Shape tiles = norms.tiles;
    const Index firstRow = globalThreadIndex() / tiles.n * rowsPerThread;
    const Index col = globalThreadIndex() % tiles.n;
    if (firstRow >= tiles.m) {
        return;
    }
    const double* rowsOfA[rowsPerThread];
#pragma unroll
    for (int row = 0; row < rowsPerThread; ++row) {
        rowsOfA[row] = norms.a + min(firstRow + row, tiles.m - 1) * tiles.k;
    }
    std::int32_t valid[rowsPerThread] = {};
    double skipped[rowsPerThread] = {};
#pragma unroll 8
    for (int l = 0; l < static_cast<int>(tiles.k); ++l) {
        const double normB = __ldg(norms.b + l * tiles.n + col);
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

void launchWorkload(const NormMapsView& norms, double threshold, std::int32_t* workload, double* bounds,
                    cudaStream_t stream)
{
    countWorkload<<<gridFor(ceilDiv(norms.tiles.m, rowsPerThread) * norms.tiles.n, threads), threads, 0, stream>>>(
        norms, positiveThreshold(threshold), workload, bounds);
    check(cudaGetLastError());
}

} // namespace spamm::cuda
