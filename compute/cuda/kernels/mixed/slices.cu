#include "compute/cuda/kernels/mixed/slices.h"

#include "compute/cuda/kernels/mixed/tiles.cuh"

#include <cuda/std/bit>

namespace spamm::cuda::mixed {
namespace {

constexpr int warps = 8;
constexpr int threads = warps * lanesPerWarp;
constexpr int partsOfRow = 8;

/// Calls visit(patch) for a whole warp. The rows go along x, and their parts along y.
template <typename Visit>
__device__ void forOwnPatches(const Rows& matrix, const Visit& visit)
{
    const PatchRow links = linksOf(matrix, static_cast<int>(blockIdx.x));
    for (int place = warpIndex() * partsOfRow + static_cast<int>(blockIdx.y); place < links.count;
         place += warps * partsOfRow) {
        visit(matrix.links[links.first + place].patch);
    }
}

__global__ void __launch_bounds__(threads) describeSlices(Slices slices, int* count)
{
    forOwnPatches(slices.rows, [&](int patch) {
        const int lane = laneIndex();
        const Tile tile = tileOfLane(slices.rows, patch);
        const auto columnsWith = [](bool holds) {
            const unsigned tiles = ballotOf(holds);
            return (tiles | tiles >> 4U | tiles >> 8U | tiles >> 12U) & 15U;
        };
        const unsigned parts =
            columnsWith(tile.norm != 0.0) | columnsWith(tile.norm != 0.0 && (tile.place & Tile::hasTail) != 0) << 4U;
        const int first = takeFrom(count, __popc(parts));
        SlicedPatch& sliced = slices.patches[patch];
        if (lane < patchTiles) {
            sliced.norms[lane % tilesAcross][lane / tilesAcross] =
                static_cast<float>(tile.norm * powerOfTwo(slices.exponent));
        }
        if (lane == 0) {
            sliced.run = {first, parts};
        }
    });
}

/// Stores a tile's entries in fp16, and leaves what that misses. A row has 64 bytes, in which each lane's entries stay
/// together, since the order of the columns only has to be that of the other factor.
__device__ void moveToSlice(float (&entries)[ownEntries], int tileRow, std::byte* slice)
{
#pragma unroll
    for (int coreRow = 0; coreRow < coresAcross; ++coreRow) {
        std::uint32_t words[coresAcross];
#pragma unroll
        for (int coreCol = 0; coreCol < coresAcross; ++coreCol) {
            float* pair = entries + coreCol * ownInColumn + 2 * coreRow;
            const __half2 rounded = __floats2half2_rn(pair[0], pair[1]);
            pair[0] -= __low2float(rounded);
            pair[1] -= __high2float(rounded);
            words[coreCol] = ::cuda::std::bit_cast<std::uint32_t>(__half2_raw(rounded));
        }
        const int row = tileRow * tileEdge + rowOf(2 * coreRow);
        const int swizzled = (laneIndex() ^ row / 2) % 4;
        reinterpret_cast<uint4*>(slice)[row * 4 + swizzled] = {words[0], words[1], words[2], words[3]};
    }
}

__global__ void __launch_bounds__(threads) fillSlices(Slices slices)
{
    forOwnPatches(slices.rows, [&](int patch) {
        const Tile own = tileOfLane(slices.rows, patch);
        const SliceRun run = slices.patches[patch].run;
#pragma unroll 1
        for (int tile = 0; tile < patchTiles; ++tile) {
            const int head = sliceOf(run, tile % tilesAcross);
            const int tail = sliceOf(run, tilesAcross + tile % tilesAcross);
            if (head < 0) {
                continue;
            }
            float entries[ownEntries] = {};
            if (const Tile given = tileFromLane(own, tile); given.norm != 0.0) {
                TileReader(given).addTo(entries, powerOfTwo(slices.exponent));
            }
            moveToSlice(entries, tile / tilesAcross, slices.entries + Index{head} * sliceBytes);
            if (tail >= 0) {
                moveToSlice(entries, tile / tilesAcross, slices.entries + Index{tail} * sliceBytes);
            }
        }
    });
}

} // namespace

void launchDescribeSlices(const Slices& slices, int* count, cudaStream_t stream)
{
    describeSlices<<<dim3(gridFor(slices.patchRows, 1), partsOfRow), threads, 0, stream>>>(slices, count);
    check(cudaGetLastError());
}

void launchFillSlices(const Slices& slices, cudaStream_t stream)
{
    fillSlices<<<dim3(gridFor(slices.patchRows, 1), partsOfRow), threads, 0, stream>>>(slices);
    check(cudaGetLastError());
}

} // namespace spamm::cuda::mixed
