#include "compute/cuda/kernels/compare.h"

#include "compute/cuda/kernels/common.cuh"

namespace spamm::cuda {
namespace {

constexpr int threads = 256;

/// One warp for each tile.
template <typename Sum>
__global__ void compare(MatrixView result, const double* exact, Activation activation, int edge, TileError* errors)
{
    const Index tile = globalThreadIndex() / lanesPerWarp;
    const Index tileCols = ceilDiv(result.cols, edge);
    const Index firstRow = tile / tileCols * edge;
    const Index firstCol = tile % tileCols * edge;
    if (firstRow >= result.rows) {
        return;
    }
    TileError error;
    for (int entry = laneIndex(); entry < edge * edge; entry += lanesPerWarp) {
        const Index row = firstRow + entry / edge;
        const Index col = firstCol + entry % edge;
        if (row < result.rows && col < result.cols) {
            const double approx = *elementAt<Sum>(result, row, col);
            const double wanted = activation(exact[row * result.cols + col]);
            const double difference = fabs(approx - wanted);
            error.squaredError += difference * difference;
            error.absoluteError += difference;
            error.largestError = fmax(error.largestError, difference);
            error.squaredExact += wanted * wanted;
            error.squaredApprox += approx * approx;
        }
    }
    error = {warpSum(error.squaredError), warpSum(error.absoluteError), warpMax(error.largestError),
             warpSum(error.squaredExact), warpSum(error.squaredApprox)};
    if (laneIndex() == 0) {
        errors[tile] = error;
    }
}

} // namespace

void launchCompare(const MatrixView& result, Precision precision, const double* exact, const Activation& activation,
                   TileSize tile, TileError* errors, cudaStream_t stream)
{
    const Index tiles = tilesAlong(result.rows, tile) * tilesAlong(result.cols, tile);
    withInputType(precision, [&]<typename Input>(Input) {
        compare<SumOf<Input>><<<gridFor(tiles * lanesPerWarp, threads), threads, 0, stream>>>(
            result, exact, activation, static_cast<int>(tile), errors);
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
