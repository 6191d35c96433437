#include "compute/cuda/kernels/norms.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/chained_launch.cuh"

#include <algorithm>

namespace spamm::cuda {
namespace {

constexpr int threads = 128;
constexpr int loadsInFlight = 8;

/// Neighbouring lanes walk down neighbouring 16-byte columns of a tile, so a warp reads 512 bytes in a row. The order
/// of a tile's sum does not depend on where the tile lies, so equal tiles tie.
template <typename Input>
__global__ void tileNorms(NormJob first, NormJob second, unsigned firstGrid, int edge, int lanesPerTile)
{
    letNextKernelStart();
    const bool inFirst = blockIdx.x < firstGrid;
    const NormJob job = inFirst ? first : second;
    const unsigned thread = (blockIdx.x - (inFirst ? 0 : firstGrid)) * threads + threadIdx.x;
    const unsigned tile = thread / lanesPerTile;
    const int laneInTile = static_cast<int>(thread % lanesPerTile);
    const Index tileRow = tile / static_cast<unsigned>(job.tileCols);
    const Index tileCol = tile % static_cast<unsigned>(job.tileCols);

    constexpr int width = Packet<Input>::size;
    double sums[2] = {};
    for (int col = laneInTile * width; col < edge && tileRow < job.tileRows; col += lanesPerTile * width) {
        const Input* column = elementAt<Input>(job.matrix, tileRow * edge, tileCol * edge + col);
        for (int row = 0; row < edge; row += loadsInFlight) {
            uint4 loaded[loadsInFlight];
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                loaded[load] = __ldg(reinterpret_cast<const uint4*>(column + (row + load) * job.matrix.stride));
            }
#pragma unroll
            for (const uint4& bytes : loaded) {
                Packet<Input> packet;
                memcpy(&packet, &bytes, sizeof(packet));
#pragma unroll
                for (int index = 0; index < width; ++index) {
                    const auto value = static_cast<double>(static_cast<SumOf<Input>>(packet.values[index]));
                    sums[index % 2] = fma(value, value, sums[index % 2]);
                }
            }
        }
    }
    const double sum = warpSum(sums[0] + sums[1], lanesPerTile);
    if (laneInTile == 0 && tileRow < job.tileRows) {
        job.norms[tileRow * job.rowStride + tileCol * job.colStride] = tileNormOf(sum);
    }
}

} // namespace

void launchNorms(const NormJob& first, const NormJob& second, TileSize tile, Precision precision, cudaStream_t stream)
{
    withInputType(precision, [&]<typename Input>(Input) {
        const int edge = static_cast<int>(tile);
        const int lanesPerTile = std::min(lanesPerWarp, edge / Packet<Input>::size);
        const auto gridOf = [&](const NormJob& job) {
            return gridFor(job.tileRows * job.tileCols * lanesPerTile, threads);
        };
        tileNorms<Input>
            <<<gridOf(first) + gridOf(second), threads, 0, stream>>>(first, second, gridOf(first), edge, lanesPerTile);
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
