#pragma once

#include "compute/cuda/kernels/common.cuh"
#include "compute/cuda/kernels/schedule.h"

namespace spamm::cuda {

/// Which of a patch's 8×8 blocks take a product for one l: a byte for each block row, a bit for each block column.
using BlockMask = std::uint64_t;

/// The products from `low`, which is positive, up to but not including `high`.
struct Band {
    double low;
    double high;
};

/// Calls the function with the tile edge as a compile-time constant.
template <typename Function>
__device__ auto withTileEdge(TileSize tile, const Function& function)
{
    switch (tile) {
    case TileSize::T16: return function(std::integral_constant<int, 16>{});
    case TileSize::T32: return function(std::integral_constant<int, 32>{});
    case TileSize::T64: return function(std::integral_constant<int, 64>{});
    case TileSize::T128: break;
    }
    return function(std::integral_constant<int, 128>{});
}

/// Just above the largest. High words order doubles that are not negative, and compare in one instruction.
template <int Count>
__device__ double boundOn(const double (&norms)[Count])
{
    int high = 0;
#pragma unroll
    for (const double norm : norms) {
        high = max(high, __double2hiint(norm));
    }
    return __hiloint2double(high, -1);
}

/// Tiles past the edge of a map are all zeros, so it does not matter whether they are multiplied. They copy their
/// neighbour, which keeps full masks full. With Transposed, the bytes stand for columns and the bits for rows.
template <int Edge, bool Transposed = false>
__device__ BlockMask blockMask(const NormsByDepth& norms, Patch patch, int l, Band band)
{
    constexpr int tiles = patchEdge / Edge;
    constexpr int span = Edge / blockEdge;
    const auto m = static_cast<int>(norms.tiles.m);
    const auto k = static_cast<int>(norms.tiles.k);
    const auto n = static_cast<int>(norms.tiles.n);
    l = min(l, k - 1);

    double ofBytes[tiles];
    double ofBits[tiles];
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
        (Transposed ? ofBits : ofBytes)[tile] = norms.a[min(patch.row * tiles + tile, m - 1) * k + l];
        (Transposed ? ofBytes : ofBits)[tile] = norms.bTransposed[min(patch.col * tiles + tile, n - 1) * k + l];
    }
    if (boundOn(ofBytes) * boundOn(ofBits) < band.low) {
        return 0;
    }
    constexpr BlockMask firstTile = (0x0101010101010101ULL >> (64 - 8 * span)) * ((1U << span) - 1);
    BlockMask mask = 0;
#pragma unroll
    for (int byte = 0; byte < tiles; ++byte) {
#pragma unroll
        for (int bit = 0; bit < tiles; ++bit) {
            const double product = ofBytes[byte] * ofBits[bit];
            if (product >= band.low && product < band.high) {
                mask |= firstTile << (span * (8 * byte + bit));
            }
        }
    }
    return mask;
}

__device__ inline unsigned ballotOf(bool vote)
{
    return __ballot_sync(allLanes, vote ? 1 : 0);
}

/// How many lanes below this one are set in a ballot: its place when a warp compacts a list.
__device__ inline int placeInBallot(unsigned ballot)
{
    return __popc(ballot & ((1U << laneIndex()) - 1));
}

} // namespace spamm::cuda
