#include "compute/cuda/kernels/transfer/entries.h"

#include "compute/cuda/kernels/common.cuh"

namespace spamm::cuda {
namespace {

constexpr int threads = 256;

/// For one thread block for each quarter.
template <typename EntryAt>
__device__ void fillQuarter(const QuarterBatch& batch, const EntryAt& valueAt)
{
    const QuarterPlace place = batch.places[blockIdx.x];
    const Index col = Index{place.col} * quarterEdge + threadIdx.x % quarterEdge;
    for (auto entry = static_cast<int>(threadIdx.x); entry < quarterEntries; entry += threads) {
        const Index row = Index{place.row} * quarterEdge + entry / quarterEdge;
        batch.entries[Index{blockIdx.x} * quarterEntries + entry] =
            row < batch.rows && col < batch.cols ? valueAt(row, col) : 0.0;
    }
}

__global__ void generate(const double* profile, Scatter scatter, QuarterBatch batch)
{
    fillQuarter(batch, [&](Index row, Index col) {
        return scatter.apply(profile[row > col ? row - col : col - row], scatter.rowKey(row), col);
    });
}

__global__ void im2col(const double* input, ConvGeometry geometry, QuarterBatch batch)
{
    fillQuarter(batch, [&](Index row, Index col) {
        const Index index = geometry.inputIndex(geometry.shiftOfRow(row), geometry.shiftOfColumn(col));
        return index < 0 ? 0.0 : input[index];
    });
}

/// One thread block for each quarter.
template <typename Input>
__global__ void roundEntries(const double* entries, std::byte* slots, EntryStatistics* statistics)
{
    double largest = 0.0;
    unsigned flushed = 0;
    for (auto entry = static_cast<int>(threadIdx.x); entry < quarterEntries; entry += threads) {
        const double value = entries[Index{blockIdx.x} * quarterEntries + entry];
        const auto rounded = static_cast<Input>(value);
        *entryAt<Input>(slots, blockIdx.x, 0, entry) = rounded;
        largest = fmax(largest, fabs(value));
        flushed += value != 0.0 && static_cast<SumOf<Input>>(rounded) == 0 ? 1 : 0;
    }
    raiseTo(&statistics->largest, largest);
    flushed = warpSum(flushed);
    if (laneIndex() == 0) {
        atomicAdd(&statistics->flushed, flushed);
    }
}

/// One thread block for each patch.
template <typename Input>
__global__ void expand(MatrixView matrix, Input* dense, Index stride)
{
    const PatchRecord patch = matrix.patches[blockIdx.x];
    for (auto entry = static_cast<int>(threadIdx.x); entry < patchEdge * patchEdge; entry += threads) {
        const int row = entry / patchEdge;
        const int col = entry % patchEdge;
        if (const Input* from = entryAt<Input>(matrix.entries, patch.quarters, row, col)) {
            dense[(Index{patch.row} * patchEdge + row) * stride + Index{patch.col} * patchEdge + col] = *from;
        }
    }
}

} // namespace

void launchGenerate(const double* profile, const Scatter& scatter, const QuarterBatch& batch, cudaStream_t stream)
{
    generate<<<gridFor(batch.count, 1), threads, 0, stream>>>(profile, scatter, batch);
    check(cudaGetLastError());
}

void launchIm2col(const double* input, const ConvGeometry& geometry, const QuarterBatch& batch, cudaStream_t stream)
{
    im2col<<<gridFor(batch.count, 1), threads, 0, stream>>>(input, geometry, batch);
    check(cudaGetLastError());
}

void launchRound(const QuarterBatch& batch, Precision precision, std::byte* slots, EntryStatistics* statistics,
                 cudaStream_t stream)
{
    withInputType(precision, [&]<typename Input>(Input) {
        roundEntries<Input><<<gridFor(batch.count, 1), threads, 0, stream>>>(batch.entries, slots, statistics);
    });
    check(cudaGetLastError());
}

void launchExpand(const MatrixView& matrix, Precision precision, std::byte* dense, Index stride, cudaStream_t stream)
{
    if (matrix.patchCount == 0) {
        return;
    }
    withInputType(precision, [&]<typename Input>(Input) {
        expand<<<gridFor(matrix.patchCount, 1), threads, 0, stream>>>(matrix, reinterpret_cast<Input*>(dense), stride);
    });
    check(cudaGetLastError());
}

int kernelArchitecture()
{
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, generate));
    return attributes.ptxVersion;
}

} // namespace spamm::cuda
