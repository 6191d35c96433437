#pragma once

#include "compute/cuda/kernels/mixed/views.h"
#include "compute/cuda/kernels/mma.cuh"

// How a tile lies in a warp's registers, and in memory. A warp holds it as the tensor cores return it: with g = lane /
// 4 and t = lane % 4, a lane has the entries (g, 2t) and (g, 2t + 1) of each block of 8×8.
namespace spamm::cuda::mixed {

inline constexpr int coreEdge = 8;
inline constexpr int coreEntries = coreEdge * coreEdge;
inline constexpr int coresAcross = tileEdge / coreEdge;

/// A lane's entries go down one column of blocks after another.
inline constexpr int ownInColumn = 2 * coresAcross;
inline constexpr int ownEntries = ownInColumn * coresAcross;

__device__ constexpr int coreRowOf(int own)
{
    return own / 2 % coresAcross;
}

__device__ constexpr int coreColOf(int own)
{
    return own / ownInColumn;
}

/// Within the tile, of one of this lane's entries.
__device__ inline int rowOf(int own)
{
    return coreRowOf(own) * coreEdge + laneIndex() / 4;
}

__device__ inline int colOf(int own)
{
    return coreColOf(own) * coreEdge + laneIndex() % 4 * 2 + own % 2;
}

/// A tile in fp16. The 4×4 entries that have the same place in their blocks stay together, in an upper and a lower
/// packet. So a lane loads its entries of the transpose from other addresses, and need not exchange any with other
/// lanes.
class Plane {
public:
    /// Packets 2i and 2i + 1 are the tensor cores' left operands for rows 16i and up. They mind the order of the
    /// columns only in that both factors must agree on it.
    Fragment packets[4];

    static __device__ constexpr int ownOf(int packet, int word, int half)
    {
        return (word / 2 * 2 + half) * ownInColumn + (packet / 2 * 2 + word % 2) * 2 + packet % 2;
    }

    static __device__ int placeOf(int row, int col)
    {
        const int coreRow = row / coreEdge;
        const int coreCol = col / coreEdge;
        return (coreRow / 2 * packetsInHalf + packetAt(row % coreEdge, col % coreEdge)) * 8 + coreCol / 2 * 4 +
               coreRow % 2 * 2 + coreCol % 2;
    }

    /// A byte for each of this lane's two upper packets, and then for those of the transpose.
    static __device__ unsigned placesOfLane()
    {
        return packetAt(rowOf(0), colOf(0)) | packetAt(rowOf(0), colOf(1)) << 8 | packetAt(colOf(0), rowOf(0)) << 16 |
               packetAt(colOf(1), rowOf(0)) << 24;
    }

    /// Does not wait for them. What is flipped must then be turned.
    __device__ void load(const std::byte* from, unsigned flags, unsigned places = placesOfLane())
    {
        static_assert(Tile::isFlipped == 2);
#pragma unroll
        for (int side = 0; side < 2; ++side) {
            constexpr unsigned zerosAbove = 0x4440;
            const uint4* upper =
                reinterpret_cast<const uint4*>(from) + __byte_perm(places, 0, zerosAbove | side | (flags & 2U));
            packets[side] = fragmentOf(__ldg(upper));
            packets[side + 2] = fragmentOf(__ldg(upper + packetsInHalf));
        }
    }

    __device__ void turn()
    {
        const Plane given = *this;
#pragma unroll
        for (int at = 0; at < 16; ++at) {
            const int packet = at / 4;
            const int word = at % 4;
            const std::uint32_t* rows = given.packets[word / 2 * 2 + packet % 2].words + packet / 2 * 2;
            packets[packet].words[word] = __byte_perm(rows[0], rows[1], word % 2 == 0 ? 0x5410 : 0x7632);
        }
    }

    static __device__ void store(int packet, const Fragment& entries, std::byte* to)
    {
        const auto [a, b, c, d] = entries.words;
        reinterpret_cast<uint4*>(to)[packet / 2 * packetsInHalf + packetAt(rowOf(0), colOf(packet % 2))] = {a, b, c, d};
    }

private:
    static constexpr int packetsInHalf = coreEntries;

    /// Either way round, one load of a warp takes whole cache lines, and eight lanes meet in no bank.
    static __device__ int packetAt(int row, int col)
    {
        return row % 2 * 32 + col % 2 * 16 + row / 4 * 8 + (row ^ col ^ row / 2) % 2 * 4 + (row ^ col) / 2;
    }

    static __device__ Fragment fragmentOf(uint4 words) { return {words.x, words.y, words.z, words.w}; }
};

} // namespace spamm::cuda::mixed
