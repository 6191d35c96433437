#include "compute/cuda/kernels/finishing.h"

#include "compute/cuda/kernels/common.cuh"

#include <cub/block/block_reduce.cuh>

namespace spamm::cuda {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / lanesPerWarp;

/// For a whole warp.
template <typename Sum>
__device__ void clearTile(std::byte* entries, const Quarters& quarters, int tile, int edge)
{
    const int firstRow = tile / (patchEdge / edge) * edge;
    const int firstCol = tile % (patchEdge / edge) * edge;
    for (int entry = laneIndex() * Packet<Sum>::size; entry < edge * edge; entry += lanesPerWarp * Packet<Sum>::size) {
        if (Sum* to = entryAt<Sum>(entries, quarters, firstRow + entry / edge, firstCol + entry % edge)) {
            *reinterpret_cast<Packet<Sum>*>(to) = {};
        }
    }
}

/// For a whole warp, whose lanes each tally some of the tiles.
template <typename Sum>
__device__ void dropInPatch(const MatrixView& c, Index record, double drop, TileSize size, KeptTiles& kept)
{
    const int tiles = tilesPerPatch(size);
    for (int first = 0; first < tiles; first += lanesPerWarp) {
        double* norm = first + laneIndex() < tiles ? &c.norms[record * tiles + first + laneIndex()] : nullptr;
        const double given = norm ? *norm : 0.0;
        // Only doubles can be too small for a norm without being zero.
        const bool drops = norm && given < drop && (given > 0.0 || std::is_same_v<Sum, double>);
        if (drops) {
            kept.squaredDropped += given * given;
            *norm = 0.0;
        } else if (given != 0.0) {
            kept.squaredNorm += given * given;
            ++kept.count;
        }
        for (unsigned ballot = ballotOf(drops); ballot != 0; ballot &= ballot - 1) {
            clearTile<Sum>(c.entries, c.patches[record].quarters, first + lowestBitOf(ballot), static_cast<int>(size));
        }
    }
}

/// One thread block for each row of patches.
template <typename Sum>
__global__ void dropTiles(MatrixView c, Index firstRow, double drop, TileSize tile, KeptTiles* ofRows)
{
    using Reduce = cub::BlockReduce<KeptTiles, threads>;
    __shared__ Reduce::TempStorage storage;
    const PatchRow row = c.patchRows[firstRow + blockIdx.x];
    KeptTiles kept;
    for (int place = warpIndex(); place < row.count; place += warps) {
        PatchRecord& patch = c.patches[row.first + place];
        const Quarters quarters = patch.quarters;
        if ((quarters.upperLeft & quarters.upperRight & quarters.lowerLeft & quarters.lowerRight) < 0) {
            continue;
        }
        dropInPatch<Sum>(c, row.first + place, drop, tile, kept);
        if (laneIndex() == 0 && patch.largestNorm < drop) {
            patch.largestNorm = 0.0;
        }
    }
    kept = Reduce(storage).Reduce(kept, [](const KeptTiles& one, const KeptTiles& other) {
        return KeptTiles{one.count + other.count, one.squaredNorm + other.squaredNorm,
                         one.squaredDropped + other.squaredDropped};
    });
    if (threadIdx.x == 0) {
        ofRows[blockIdx.x] = kept;
    }
}

} // namespace

void launchDropping(const MatrixView& c, const Interval& patchRows, double drop, TileSize tile, Precision precision,
                    KeptTiles* ofRows, cudaStream_t stream)
{
    withResultType(precision, [&]<typename Sum>(Sum) {
        dropTiles<Sum><<<gridFor(patchRows.count, 1), threads, 0, stream>>>(c, patchRows.first, drop, tile, ofRows);
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
