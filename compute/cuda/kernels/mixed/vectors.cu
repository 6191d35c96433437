#include "compute/cuda/kernels/mixed/vectors.h"

#include "compute/cuda/kernels/mixed/tiles.cuh"
#include "compute/cuda/kernels/sums/strip_sums.cuh"

namespace spamm::cuda::mixed {
namespace {

static_assert(StripSums::rows == tileEdge && stripWarps == tilesAcross);

/// `vectors` is the first entry for the tile's first column.
__device__ void addTile(const Tile& tile, const double* vectors, StripSums& sums)
{
    double entries[ownEntries] = {};
    TileReader(tile).addTo(entries, 1.0);
#pragma unroll
    for (int own = 0; own < ownEntries; own += ownInColumn) {
        const auto* first = reinterpret_cast<const Quad<double>*>(vectors + (colOf(own) * vectorCount + 4 * rowOf(0)));
        const double* a = entries + own;
        sums.add({{a[0], a[2], a[1], a[3]}, {a[4], a[6], a[5], a[7]}}, first[0], first[vectorCount / 4]);
    }
}

/// One thread block for each row of tiles. Each warp takes one column of every patch.
__global__ void __launch_bounds__(stripWarps* lanesPerWarp, 3)
    timesVectors(Rows matrix, const double* vectors, VectorUpdate update)
{
    const auto tileRow = static_cast<int>(blockIdx.x);
    const PatchRow links = linksOf(matrix, tileRow / tilesAcross);
    const int warp = warpIndex();
    StripSums sums;
    for (int first = 0; first < links.count; first += lanesPerWarp) {
        const Link link = first + laneIndex() < links.count ? matrix.links[links.first + first + laneIndex()] : Link{};
        const Tile own = tileOf(matrix, link.patch, tileRow % tilesAcross, warp);
        for (unsigned left = ballotOf(own.norm != 0.0); left != 0; left &= left - 1) {
            const Index tileCol = __shfl_sync(allLanes, link.col, lowestBitOf(left)) * tilesAcross + warp;
            addTile(tileFromLane(own, lowestBitOf(left)), vectors + tileCol * tileEdge * vectorCount, sums);
        }
    }
    sums.finish(update);
}

} // namespace

void launchTimesVectors(const Rows& matrix, Index rows, const double* vectors, const VectorUpdate& update,
                        cudaStream_t stream)
{
    timesVectors<<<gridFor(rows, tileEdge), stripWarps * lanesPerWarp, 0, stream>>>(matrix, vectors, update);
    check(cudaGetLastError());
}

} // namespace spamm::cuda::mixed
