#include "compute/cuda/kernels/mixed/vectors.h"

#include "compute/cuda/kernels/mixed/tiles.cuh"
#include "compute/cuda/kernels/sums/strip_sums.cuh"

namespace spamm::cuda::mixed {
namespace {

static_assert(stripRows == tileEdge && stripWarps == tilesAcross);

/// `vectors` is the first entry for the tile's first column.
__device__ void addExactTile(const Tile& tile, const double* vectors, StripSums& sums)
{
    const TileReader reader(tile);
    reader.prefetch();
#pragma unroll 2
    for (int column = 0; column < coresAcross; ++column) {
        double a[ownInColumn];
        reader.readExactColumn(column, a);
        const auto* first = reinterpret_cast<const Quad<double>*>(
            vectors + ((column * coreEdge + colOf(0)) * vectorCount + 4 * rowOf(0)));
        sums.add({{a[0], a[2], a[1], a[3]}, {a[4], a[6], a[5], a[7]}}, first[0], first[vectorCount / 4]);
    }
}

/// A warp's sums for the tiles that are kept in fp16. The vectors are rounded as each tile is, to a head or to a head
/// and a tail, and the sums count in a power of two that follows the largest term so far.
class HalfSums {
public:
    /// For a whole warp, whose lanes each have a tile that is to be added, or none, and the strip that it multiplies.
    __device__ void addAll(const Tile& own, int strip, const VectorsView& vectors)
    {
        const int2 ofVectors = own.norm == 0.0 ? int2{} : reinterpret_cast<const int2*>(vectors.exponents)[strip];
        const int ofTile = own.norm == 0.0 ? leastExponent : exponentOf(own.norm) - exponentBias;
        const int2 ofTerm{ofTile + ofVectors.x, ofTile + ofVectors.y};
        const auto larger = [](int one, int other) { return max(one, other); };
        const int2 largest{warpCombine(ofTerm.x, larger), warpCombine(ofTerm.y, larger)};
        raiseUnitTo(inOwnHalf(largest));

        for (unsigned left = ballotOf(own.norm != 0.0); left != 0;) {
            const int lane = lowestBitOf(left);
            left &= left - 1;
            if (left != 0) {
                TileReader(tileFromLane(own, lowestBitOf(left))).prefetch();
            }
            const float factor = shareOfUnit(inOwnHalf({ofLane(ofTerm.x, lane), ofLane(ofTerm.y, lane)}));
            const auto* head =
                reinterpret_cast<const uint4*>(vectors.halves) + Index{ofLane(strip, lane)} * 2 * stripThreads;
            const std::uint64_t place = ofLane(own.place, lane);
            add(addressOf(place), place, head, factor);
            if ((place & Tile::hasTail) != 0) {
                add(addressOf(place), place, head + stripThreads, factor);
                add(addressOf(place) + planeBytes, place, head, factor);
            }
        }
    }

    __device__ void addTo(StripSums& sums) const
    {
        sums.addScaled(m_sums, m_exponent - headExponent - stripHeadExponent);
    }

private:
    static constexpr int leastExponent = -4 * exponentBias;

    static __device__ int inOwnHalf(int2 ofHalves) { return laneIndex() % 4 < 2 ? ofHalves.x : ofHalves.y; }

    /// Zero for a term that is beyond the range of fp32 below the largest.
    __device__ float shareOfUnit(int exponent) const
    {
        return __int_as_float(max(exponent - m_exponent + 127, 0) << 23);
    }

    __device__ void raiseUnitTo(int exponent)
    {
        const int old = m_exponent;
        m_exponent = max(m_exponent, exponent);
        const float share = shareOfUnit(old);
#pragma unroll
        for (int at = 0; at < 32; ++at) {
            m_sums[at / 16][at / 4 % 4][at % 4] *= share;
        }
    }

    __device__ void add(const std::byte* ofTile, std::uint64_t flags, const uint4* ofVectors, float factor)
    {
        Plane tile;
        tile.load(ofTile, static_cast<unsigned>(flags));
        Fragment vectors[4];
#pragma unroll
        for (int packet = 0; packet < 4; ++packet) {
            const uint4 words = __ldg(ofVectors + packet * lanesPerWarp + laneIndex());
            vectors[packet] = {words.x, words.y, words.z, words.w};
        }
        if ((flags & Tile::isFlipped) != 0) {
            tile.turn();
        }
#pragma unroll
        for (int at = 0; at < 8; ++at) {
            const int block = at / 4;
            const int vector = at % 4;
            float term[4] = {};
            mma<__half>(term, tile.packets[2 * block], vectors[0].words[vector], vectors[1].words[vector]);
            mma<__half>(term, tile.packets[2 * block + 1], vectors[2].words[vector], vectors[3].words[vector]);
#pragma unroll
            for (int sum = 0; sum < 4; ++sum) {
                m_sums[block][vector][sum] = fmaf(factor, term[sum], m_sums[block][vector][sum]);
            }
        }
    }

    StripSums::Sums<float> m_sums = {};
    int m_exponent = leastExponent;
};

/// Calls visit(tile, strip) in all lanes, for up to 32 tiles at a time. The thread blocks of a row of tiles take its
/// patches in turn, and each warp one column of those.
template <typename Visit>
__device__ void forOwnTiles(const Rows& matrix, const Visit& visit)
{
    const auto tileRow = static_cast<int>(blockIdx.x);
    const PatchRow links = linksOf(matrix, tileRow / tilesAcross);
    const int warp = warpIndex();
    const auto parts = static_cast<int>(gridDim.y);
    for (auto first = static_cast<int>(blockIdx.y); first < links.count; first += parts * lanesPerWarp) {
        const int place = first + parts * laneIndex();
        const Link link = place < links.count ? matrix.links[links.first + place] : Link{};
        visit(tileOf(matrix, link.patch, tileRow % tilesAcross, warp), link.col * tilesAcross + warp);
    }
}

__device__ bool isExact(const Tile& tile)
{
    return tile.norm != 0.0 && (tile.place & Tile::hasExact) != 0;
}

__global__ void __launch_bounds__(stripThreads, 4)
    timesVectors(Rows matrix, bool hasHeads, VectorsView vectors, VectorUpdate update)
{
    // One kind of tile after the other, so that the registers need not hold both kinds of sums.
    bool hasExact = !hasHeads;
    HalfSums ofHalves;
    if (hasHeads) {
        forOwnTiles(matrix, [&](const Tile& own, int strip) {
            hasExact = ballotOf(isExact(own)) != 0 || hasExact;
            ofHalves.addAll(isExact(own) ? Tile{} : own, strip, vectors);
        });
    }
    StripSums sums;
    ofHalves.addTo(sums);
    if (hasExact) {
        forOwnTiles(matrix, [&](const Tile& own, int strip) {
            for (unsigned left = ballotOf(isExact(own)); left != 0; left &= left - 1) {
                const int lane = lowestBitOf(left);
                addExactTile(tileFromLane(own, lane), vectors.entries + Index{ofLane(strip, lane)} * stripEntries,
                             sums);
            }
        });
    }
    sums.finish(update);
}

} // namespace

void launchTimesVectors(const Rows& matrix, bool hasHeads, Index rows, Index cols, const VectorsView& vectors,
                        const VectorUpdate& update, cudaStream_t stream)
{
    timesVectors<<<stripGridFor(rows, cols), stripThreads, 0, stream>>>(matrix, hasHeads, vectors, update);
    check(cudaGetLastError());
}

} // namespace spamm::cuda::mixed
