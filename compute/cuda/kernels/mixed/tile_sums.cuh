#pragma once

#include "compute/cuda/kernels/mixed/tiles.cuh"

// A warp's sums for one tile of a mixed product. The right factor is given by the tiles of its transpose.
namespace spamm::cuda::mixed {

/// Of the products of heads and tails. They count in units of a power of two near the threshold, which keeps them
/// within the range of fp32.
class HalfSums {
public:
    /// From Plane::placesOfLane(), which is worth computing only once.
    explicit __device__ HalfSums(unsigned places) : m_places(places) {}

    float sums[ownEntries] = {};

    __device__ void startFrom(const float4* quads)
    {
#pragma unroll
        for (int own = 0; own < ownEntries; own += 4) {
            const float4 quad = __ldcs(quads + own / 4 * lanesPerWarp + laneIndex());
            sums[own] = quad.x;
            sums[own + 1] = quad.y;
            sums[own + 2] = quad.z;
            sums[own + 3] = quad.w;
        }
    }

    /// Adds the products of the lanes in the ballot.
    __device__ void add(unsigned ballot, const Tile& left, const Tile& right, bool withTails, int unitExponent)
    {
        const std::uint64_t wanted = withTails ? ~std::uint64_t{0} : ~Tile::hasTail;
        const std::uint64_t ofLeft = left.place & wanted;
        const std::uint64_t ofRight = right.place & wanted;
        const int exponent = exponentOf(left.norm) + exponentOf(right.norm) - 2 * headExponent - unitExponent;
        const float scale = __int_as_float((exponent + 127) << 23);
        for (; ballot != 0; ballot &= ballot - 1) {
            const int lane = lowestBitOf(ballot);
            addProduct(__shfl_sync(allLanes, ofLeft, lane), __shfl_sync(allLanes, ofRight, lane),
                       __shfl_sync(allLanes, scale, lane));
        }
    }

private:
    /// The tensor cores take the words of the right operand in pairs: for each column of blocks, and each side.
    struct Columns {
        std::uint64_t pairs[coresAcross][2];
    };

    static __device__ bool has(std::uint64_t place, std::uint64_t flag)
    {
        return (static_cast<unsigned>(place) & static_cast<unsigned>(flag)) != 0;
    }

    /// With tails it is tail·head + head·head + head·tail.
    __device__ void addProduct(std::uint64_t ofLeft, std::uint64_t ofRight, float scale)
    {
        for (;;) {
            const Plane left = loaded(ofLeft, has(ofLeft, Tile::hasTail) ? planeBytes : 0);
            const Columns right = columnsOf(loaded(ofRight, 0), ofRight);
            addPlanes(rowsOf(left, ofLeft), right, scale);
            if (!has(ofLeft | ofRight, Tile::hasTail)) {
                return;
            }
            ofRight += has(ofLeft, Tile::hasTail) ? 0 : planeBytes - Tile::hasTail;
            ofLeft &= ~Tile::hasTail;
        }
    }

    __device__ Plane loaded(std::uint64_t place, unsigned offset) const
    {
        Plane plane;
        plane.load(addressOf(place) + offset, static_cast<unsigned>(place), m_places);
        return plane;
    }

    static __device__ Plane rowsOf(Plane plane, std::uint64_t place)
    {
        if (has(place, Tile::isFlipped)) {
            plane.turn();
        }
        return plane;
    }

    /// Pairing them in each branch keeps the compiler from moving every word a second time.
    static __device__ Columns columnsOf(Plane plane, std::uint64_t place)
    {
        Columns columns;
        const auto pairUp = [&] {
#pragma unroll
            for (int at = 0; at < 2 * coresAcross; ++at) {
                const std::uint32_t* words = plane.packets[at / 4 * 2 + at % 2].words + at / 2 % 2;
                asm volatile("mov.b64 %0, {%1,%2};"
                             : "=l"(columns.pairs[at / 2][at % 2])
                             : "r"(words[0]), "r"(words[2]));
            }
        };
        if (has(place, Tile::isFlipped)) {
            plane.turn();
            pairUp();
        } else {
            pairUp();
        }
        return columns;
    }

    /// Each product has a scale of its own. Adding it apart also keeps the tensor cores, which round towards zero, from
    /// piling up a bias.
    __device__ void addPlanes(const Plane& left, const Columns& right, float scale)
    {
#pragma unroll
        for (int own = 0; own < ownEntries; own += 4) {
            float term[4] = {};
#pragma unroll
            for (int side = 0; side < 2; ++side) {
                const std::uint64_t column = right.pairs[coreColOf(own)][side];
                mma<__half>(term, left.packets[coreRowOf(own) + side], static_cast<std::uint32_t>(column),
                            static_cast<std::uint32_t>(column >> 32U));
            }
#pragma unroll
            for (int at = 0; at < 4; ++at) {
                sums[own + at] = fmaf(scale, term[at], sums[own + at]);
            }
        }
    }

    unsigned m_places;
};

__device__ inline void addExactProduct(const Tile& left, const Tile& right, double (&sums)[ownEntries])
{
    const TileReader ofLeft(left);
    const TileReader ofRight(right);
    ofLeft.prefetch();
    ofRight.prefetch();
#pragma unroll 1
    for (int depth = 0; depth < coresAcross; ++depth) {
        double rows[ownInColumn];
        double cols[ownInColumn];
        ofLeft.readColumn(depth, rows);
        ofRight.readColumn(depth, cols);
#pragma unroll
        for (int own = 0; own < ownEntries; own += 4) {
            const double* upper = rows + own % ownInColumn;
            const double block[] = {upper[0], upper[2], upper[1], upper[3]};
            mmaFp64(sums + own, block, cols + 2 * coreColOf(own));
        }
    }
}

} // namespace spamm::cuda::mixed
