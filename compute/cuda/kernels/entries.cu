#include "compute/cuda/kernels/entries.h"

#include "compute/cuda/kernels/common.cuh"

namespace spamm::cuda {
namespace {

constexpr int threads = 256;
constexpr int entriesPerThread = 16;

__global__ void generate(const double* profile, Scatter scatter, Block block, double* panel)
{
    const Index entry = globalThreadIndex();
    if (entry < block.rows * block.cols) {
        const Index row = block.row + entry / block.cols;
        const Index col = block.col + entry % block.cols;
        panel[entry] = scatter.apply(profile[row > col ? row - col : col - row], scatter.rowKey(row), col);
    }
}

__global__ void im2col(const double* input, ConvGeometry geometry, Block block, double* panel)
{
    const Index entry = globalThreadIndex();
    if (entry < block.rows * block.cols) {
        const Index index = geometry.inputIndex(geometry.shiftOfRow(block.row + entry / block.cols),
                                                geometry.shiftOfColumn(block.col + entry % block.cols));
        panel[entry] = index < 0 ? 0.0 : input[index];
    }
}

template <typename Input>
__global__ void roundEntries(const double* panel, Index rows, Index cols, MatrixView target,
                             EntryStatistics* statistics)
{
    double largest = 0.0;
    unsigned flushed = 0;
    const Index step = static_cast<Index>(gridDim.x) * threads;
    for (Index entry = globalThreadIndex(); entry < target.rows * target.cols; entry += step) {
        const Index row = entry / target.cols;
        const Index col = entry % target.cols;
        const double value = row < rows && col < cols ? panel[row * cols + col] : 0.0;
        const auto rounded = static_cast<Input>(value);
        *elementAt<Input>(target, row, col) = rounded;
        largest = fmax(largest, fabs(value));
        flushed += value != 0.0 && static_cast<SumOf<Input>>(rounded) == 0 ? 1 : 0;
    }
    raiseTo(&statistics->largest, largest);
    flushed = warpSum(flushed);
    if (laneIndex() == 0) {
        atomicAdd(&statistics->flushed, flushed);
    }
}

} // namespace

void launchGenerate(const double* profile, const Scatter& scatter, const Block& block, double* panel,
                    cudaStream_t stream)
{
    generate<<<gridFor(block.rows * block.cols, threads), threads, 0, stream>>>(profile, scatter, block, panel);
    check(cudaGetLastError());
}

void launchIm2col(const double* input, const ConvGeometry& geometry, const Block& block, double* panel,
                  cudaStream_t stream)
{
    im2col<<<gridFor(block.rows * block.cols, threads), threads, 0, stream>>>(input, geometry, block, panel);
    check(cudaGetLastError());
}

void launchRound(const double* panel, Index rows, Index cols, Precision precision, const MatrixView& target,
                 EntryStatistics* statistics, cudaStream_t stream)
{
    withInputType(precision, [&]<typename Input>(Input) {
        roundEntries<Input><<<gridFor(target.rows * target.cols, threads * entriesPerThread), threads, 0, stream>>>(
            panel, rows, cols, target, statistics);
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
