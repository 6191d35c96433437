#include "compute/cuda/kernels/vectors.h"

#include "compute/cuda/kernels/common.cuh"

namespace spamm::cuda {
namespace {

constexpr int threads = 256;
constexpr int rowsPerWarp = quarterEdge / (threads / lanesPerWarp);
static_assert(vectorCount == lanesPerWarp);

using StagedQuarter = double[quarterEdge][quarterEdge];

/// `vectors` starts at this lane's entry for the quarter's first column.
__device__ void addQuarter(const StagedQuarter& quarter, const double* vectors, Index colsLeft, int firstRow,
                           double (&sums)[rowsPerWarp])
{
#pragma unroll 4
    for (int col = 0; col < quarterEdge; ++col) {
        const double factor = col < colsLeft ? vectors[col * vectorCount] : 0.0;
#pragma unroll
        for (int row = 0; row < rowsPerWarp; ++row) {
            sums[row] = fma(quarter[firstRow + row][col], factor, sums[row]);
        }
    }
}

/// One thread block for each row of quarters.
template <typename Entry>
__global__ void timesVectors(MatrixView matrix, const double* vectors, double* sums)
{
    __shared__ StagedQuarter quarter;
    const PatchRow patches = matrix.patchRows[blockIdx.x / 2];
    const int firstRow = warpIndex() * rowsPerWarp;
    double own[rowsPerWarp] = {};
    for (int half = 0; half < 2 * patches.count; ++half) {
        const PatchRecord patch = matrix.patches[patches.first + half / 2];
        const int slot = patch.quarters.at(static_cast<int>(blockIdx.x % 2), half % 2);
        if (slot < 0) {
            continue;
        }
        __syncthreads();
        for (auto entry = static_cast<int>(threadIdx.x); entry < quarterEntries; entry += threads) {
            quarter[entry / quarterEdge][entry % quarterEdge] = *entryAt<Entry>(matrix.entries, slot, 0, entry);
        }
        __syncthreads();
        const Index firstCol = Index{patch.col} * patchEdge + half % 2 * quarterEdge;
        addQuarter(quarter, vectors + firstCol * vectorCount + laneIndex(), matrix.cols - firstCol, firstRow, own);
    }
#pragma unroll
    for (int row = 0; row < rowsPerWarp; ++row) {
        if (const Index inMatrix = Index{blockIdx.x} * quarterEdge + firstRow + row; inMatrix < matrix.rows) {
            sums[inMatrix * vectorCount + laneIndex()] += own[row];
        }
    }
}

} // namespace

void launchTimesVectors(const MatrixView& matrix, Precision precision, const double* vectors, double* sums,
                        cudaStream_t stream)
{
    withResultType(precision, [&]<typename Entry>(Entry) {
        timesVectors<Entry><<<gridFor(matrix.rows, quarterEdge), threads, 0, stream>>>(matrix, vectors, sums);
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
