#pragma once

#include "compute/cuda/kernels/common.cuh"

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

/// The patches of A and B that meet in a patch of C, by their records.
struct PatchPair {
    int a;
    int b;
};

template <int Edge>
__device__ BlockMask blocksOfTile(int row, int col)
{
    constexpr int span = Edge / blockEdge;
    constexpr BlockMask firstTile = (0x0101010101010101ULL >> (64 - 8 * span)) * ((1U << span) - 1);
    return firstTile << (span * (8 * row + col));
}

/// For the l-th tile across the pair. With Transposed, the bytes stand for columns and the bits for rows.
template <int Edge, bool Transposed = false>
__device__ BlockMask blockMask(const Operands& operands, PatchPair pair, int l, Band band)
{
    constexpr int tiles = patchEdge / Edge;
    const double* columnOfA = operands.a.norms + Index{pair.a} * (tiles * tiles) + l;
    const double* rowOfB = operands.b.norms + Index{pair.b} * (tiles * tiles) + l * tiles;

    double ofBytes[tiles];
    double ofBits[tiles];
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
        (Transposed ? ofBits : ofBytes)[tile] = columnOfA[tile * tiles];
        (Transposed ? ofBytes : ofBits)[tile] = rowOfB[tile];
    }
    if (boundOn(ofBytes) * boundOn(ofBits) < band.low) {
        return 0;
    }
    BlockMask mask = 0;
#pragma unroll
    for (int byte = 0; byte < tiles; ++byte) {
#pragma unroll
        for (int bit = 0; bit < tiles; ++bit) {
            const double product = ofBytes[byte] * ofBits[bit];
            if (product >= band.low && product < band.high) {
                mask |= blocksOfTile<Edge>(byte, bit);
            }
        }
    }
    return mask;
}

/// A bit for each quarter of the patch that has a block in the mask, row by row.
template <bool Transposed = false>
__device__ unsigned quartersIn(BlockMask mask)
{
    const auto bitFor = [&](int shift, unsigned bit) { return (mask >> shift & 0x0f0f0f0fU) != 0 ? bit : 0U; };
    return bitFor(0, 1U) | bitFor(4, Transposed ? 4U : 2U) | bitFor(32, Transposed ? 2U : 4U) | bitFor(36, 8U);
}

/// Where the two halves of A and of B start that a patch of C needs from some depth on: each is 64 times a slot, plus
/// the depth within that quarter. A half that is not stored is negative.
struct alignas(16) Halves {
    int a[2];
    int b[2];
};

__device__ inline Halves halvesAt(const Operands& operands, PatchPair pair, int depth)
{
    const Quarters ofA = operands.a.patches[pair.a].quarters;
    const Quarters ofB = operands.b.patches[pair.b].quarters;
    const int half = depth / quarterEdge;
    const auto start = [depth](int slot) { return slot * quarterEdge + depth % quarterEdge; };
    return {{start(ofA.at(0, half)), start(ofA.at(1, half))}, {start(ofB.at(half, 0)), start(ofB.at(half, 1))}};
}

} // namespace spamm::cuda
