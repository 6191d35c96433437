#include "compute/cuda/kernels/norms.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/concentration.cuh"

#include <algorithm>

namespace spamm::cuda {
namespace {

constexpr int threads = 128;
constexpr int loadsInFlight = 8;

struct TiledJob : NormJob {
    TiledJob(const NormJob& job, TileSize tile)
        : NormJob(job),
          tileRows(static_cast<unsigned>(tilesAlong(job.rows, tile))),
          tileCols(static_cast<unsigned>(tilesAlong(job.cols, tile)))
    {
    }

    unsigned tileRows;
    unsigned tileCols;
};

/// Neighbouring lanes walk down neighbouring 16-byte columns of a tile, so a warp reads 512 bytes in a row. The order
/// of a tile's sum does not depend on where the tile lies, so equal tiles tie.
template <typename Input, bool WithConcentration>
__global__ void tileNorms(TiledJob first, TiledJob second, unsigned firstGrid, int edge, int lanesPerTile)
{
    letNextKernelStart();
    const bool inFirst = blockIdx.x < firstGrid;
    const TiledJob job = inFirst ? first : second;
    const unsigned thread = (blockIdx.x - (inFirst ? 0 : firstGrid)) * threads + threadIdx.x;
    // Surplus lanes repeat the last tile, since the whole warp must take part in shuffles.
    const unsigned tile = min(thread / lanesPerTile, job.tileRows * job.tileCols - 1);
    const int laneInTile = static_cast<int>(thread % lanesPerTile);
    const Index tileRow = tile / job.tileCols;
    const Index tileCol = tile % job.tileCols;

    constexpr int width = Packet<Input>::size;
    double sums[2] = {};
    Concentration concentration(edge, lanesPerTile); // NOLINT(misc-const-correctness): it changes only in fp32.
    for (int col = 0; col < edge; col += lanesPerTile * width) {
        const Input* column = elementAt<Input>(job.matrix, tileRow * edge, tileCol * edge + col + laneInTile * width);
        for (int row = 0; row < edge; row += loadsInFlight) {
            Packet<Input> packets[loadsInFlight];
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                const uint4 bytes = __ldg(reinterpret_cast<const uint4*>(column + (row + load) * job.matrix.stride));
                memcpy(&packets[load], &bytes, sizeof(bytes));
            }
#pragma unroll
            for (const Packet<Input>& packet : packets) {
#pragma unroll
                for (int index = 0; index < width; ++index) {
                    const auto value = static_cast<double>(static_cast<SumOf<Input>>(packet.values[index]));
                    sums[index % 2] = fma(value, value, sums[index % 2]);
                }
            }
            if constexpr (WithConcentration) {
                concentration.add(packets);
            }
        }
    }
    const double sum = warpSum(sums[0] + sums[1], lanesPerTile);
    if (laneInTile == 0 && tile == thread / lanesPerTile) {
        job.norms[tileRow * job.rowStride + tileCol * job.colStride] = tileNormOf(sum);
    }
    if constexpr (WithConcentration) {
        raiseTo(job.concentration, concentration.finish(sum, job.rows - tileRow * edge, job.cols - tileCol * edge));
    }
}

} // namespace

void launchNorms(const NormJob& first, const NormJob& second, TileSize tile, Precision precision, cudaStream_t stream)
{
    withInputType(precision, [&]<typename Input>(Input) {
        const int edge = static_cast<int>(tile);
        const int lanesPerTile = std::min(lanesPerWarp, edge / Packet<Input>::size);
        const TiledJob a(first, tile);
        const TiledJob b(second, tile);
        const auto gridOf = [&](const TiledJob& job) {
            return gridFor(Index{job.tileRows} * job.tileCols * lanesPerTile, threads);
        };
        const auto kernel =
            precision == Precision::Fp32 ? tileNorms<Input, std::is_same_v<Input, float>> : tileNorms<Input, false>;
        kernel<<<gridOf(a) + gridOf(b), threads, 0, stream>>>(a, b, gridOf(a), edge, lanesPerTile);
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
