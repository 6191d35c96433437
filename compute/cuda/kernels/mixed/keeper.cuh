#pragma once

#include "compute/core/norm.h"
#include "compute/cuda/kernels/mixed/tiles.cuh"

#include <cuda/std/bit>

namespace spamm::cuda::mixed {

/// A bit for each tile of a patch that is computed, row by row.
__device__ inline unsigned computedTiles(const Target& target, int row, int col)
{
    constexpr unsigned upperTriangle = 0x8cefU;
    if (!target.keeping.isSymmetric || col > row) {
        return 0xffffU;
    }
    return col == row ? upperTriangle : 0U;
}

/// For one thread, when all tiles of a job have been tried.
__device__ inline void closeJob(const Target& target, int job, const Record& record, bool hadRoom)
{
    if (hadRoom) {
        target.records[job] = record;
        target.isDone[job] = true;
    } else {
        atomicMin(&target.counters->firstUnfinished, job);
        atomicMax(&target.counters->ticket, target.counters->jobs);
    }
}

/// The planes of the slab that a warp has taken but not yet used. It lies in shared memory, and starts empty.
struct Stock {
    int next;
    int end;
};

/// Lets a warp measure, drop, round and store tiles of one patch of a result.
class TileKeeper {
public:
    __device__ TileKeeper(const Target& target, Stock& stock, int job, int row, int col)
        : m_target(&target), m_stock(&stock), m_job(job), m_row(row), m_col(col)
    {
    }

    __device__ Record record() const { return {m_row, m_col, m_tally}; }
    __device__ bool hadRoom() const { return m_hadRoom; }

    __device__ bool isOnDiagonal(int tile) const { return m_row == m_col && tile % (tilesAcross + 1) == 0; }

    /// Whether one of this lane's entries of a tile lies within the matrix.
    __device__ bool isInside(int tile, int own) const
    {
        return Index{m_row} * patchEdge + (tile / tilesAcross * tileEdge + rowOf(own)) < m_target->rows &&
               Index{m_col} * patchEdge + (tile % tilesAcross * tileEdge + colOf(own)) < m_target->cols;
    }

    __device__ void addIdentity(int tile, double identity, double (&entries)[ownEntries]) const
    {
        if (isOnDiagonal(tile)) {
#pragma unroll
            for (int own = 0; own < ownEntries; ++own) {
                if (coreRowOf(own) == coreColOf(own) && rowOf(own) == colOf(own) && isInside(tile, own)) {
                    entries[own] += identity;
                }
            }
        }
    }

    __device__ void keepNothing(int tile) const { enter(tile, {}); }

    __device__ void keep(int tile, double (&entries)[ownEntries])
    {
        double trace = 0.0;
        if (isOnDiagonal(tile)) {
            if (m_target->keeping.isSymmetric) {
                mirrorUpper(entries);
            }
#pragma unroll
            for (int own = 0; own < ownEntries; ++own) {
                trace += coreRowOf(own) == coreColOf(own) && rowOf(own) == colOf(own) ? entries[own] : 0.0;
            }
            trace = warpSum(trace);
        }
        const double squares = squaresOf(entries);
        if (keepMeasured(tile, entries, 1.0, squares, tileNormOf(squares))) {
            m_tally.trace += trace;
        }
    }

    /// For entries that count in a unit, which is a power of two. The tile is not on the diagonal.
    __device__ void keep(int tile, const float (&entries)[ownEntries], double unit)
    {
        const float squares = squaresOf(entries);
        const double norm = unit * sqrtf(squares);
        keepMeasured(tile, entries, unit, squares * unit * unit, norm < smallestTileNorm ? 0.0 : norm);
    }

private:
    /// Returns whether it is kept.
    template <typename Real>
    __device__ bool keepMeasured(int tile, const Real (&entries)[ownEntries], double unit, double squares, double norm)
    {
        const int copies = m_target->keeping.isSymmetric && !isOnDiagonal(tile) ? 2 : 1;
        const Keeping& keeping = m_target->keeping;
        const double size = keeping.partnerNorm ? norm * *keeping.partnerNorm : norm;
        if (norm == 0.0 || size < keeping.drop) {
            m_tally.squaredDropped += copies * squares;
            keepNothing(tile);
            return false;
        }
        m_tally.keptTiles += copies;
        m_tally.squaredNorm += copies * squares;
        m_tally.largestNorm = fmax(m_tally.largestNorm, norm);

        const std::uint64_t parts = partsFor(size);
        const int halves = halvesIn(parts);
        const int planes = halves + ((parts & Tile::hasExact) != 0 ? exactPlanes : 0);
        const int first = takePlanes(planes);
        if (first + planes > m_target->roomForPlanes) {
            m_hadRoom = false;
            return false;
        }
        std::byte* to = m_target->slab + Index{first} * planeBytes;
        if (halves > 0) {
            storeHalves(entries, static_cast<Real>(unit * powerOfTwo(headExponent - exponentOf(norm))), halves == 2,
                        to);
        }
        if ((parts & Tile::hasExact) != 0) {
            storeExact(entries, unit, to + Index{halves} * planeBytes);
        }
        enter(tile, {norm, reinterpret_cast<std::uint64_t>(to) | parts});
        return true;
    }

    /// Returns the first, which may lie beyond the slab.
    __device__ int takePlanes(int count) const
    {
        int first = 0;
        if (laneIndex() == 0) {
            Stock stock = *m_stock;
            if (stock.next + count > stock.end) {
                const int taken = max(count, m_target->planesAtOnce);
                stock.next = static_cast<int>(atomicAdd(&m_target->counters->planes, taken));
                stock.end = stock.next + taken;
            }
            first = stock.next;
            *m_stock = {first + count, stock.end};
        }
        return __shfl_sync(allLanes, first, 0);
    }

    __device__ std::uint64_t partsFor(double size) const
    {
        const Keeping& keeping = m_target->keeping;
        if (!keeping.hasHeads) {
            return Tile::hasExact;
        }
        return Tile::hasHead | (size < keeping.limits.tail ? 0 : Tile::hasTail) |
               (size < keeping.limits.exact ? 0 : Tile::hasExact);
    }

    __device__ void enter(int tile, const Tile& entry) const
    {
        Tile* ofPatch = m_target->tiles + Index{m_job} * patchTiles;
        if (laneIndex() == 0) {
            ofPatch[tile] = entry;
            if (m_target->keeping.isSymmetric && m_row == m_col && !isOnDiagonal(tile)) {
                ofPatch[tile % tilesAcross * tilesAcross + tile / tilesAcross] = {entry.norm,
                                                                                  entry.place | Tile::isFlipped};
            }
        }
    }

    template <typename Real>
    static __device__ Real squaresOf(const Real (&entries)[ownEntries])
    {
        Real sums[4] = {};
#pragma unroll
        for (int own = 0; own < ownEntries; ++own) {
            sums[own % 4] = fma(entries[own], entries[own], sums[own % 4]);
        }
        return warpSum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }

    static __device__ void mirrorUpper(double (&entries)[ownEntries])
    {
#pragma unroll
        for (int own = 0; own < ownEntries; own += 2) {
            if (coreRowOf(own) < coreColOf(own)) {
                continue;
            }
            const int above = coreRowOf(own) * ownInColumn + 2 * coreColOf(own);
            const Pair<double> given{entries[above], entries[above + 1]};
#pragma unroll
            for (int side = 0; side < 2; ++side) {
                const int holder = colOf(side) * 4 + rowOf(0) / 2;
                const double first = __shfl_sync(allLanes, given.first, holder);
                const double second = __shfl_sync(allLanes, given.second, holder);
                if (rowOf(own) > colOf(own + side)) {
                    entries[own + side] = rowOf(0) % 2 == 0 ? first : second;
                }
            }
        }
    }

    template <typename Real>
    static __device__ void storeHalves(const Real (&entries)[ownEntries], Real scale, bool withTail, std::byte* to)
    {
#pragma unroll
        for (int packet = 0; packet < 4; ++packet) {
            float2 pairs[4];
            Fragment words;
#pragma unroll
            for (int word = 0; word < 4; ++word) {
                pairs[word] = {static_cast<float>(entries[Plane::ownOf(packet, word, 0)] * scale),
                               static_cast<float>(entries[Plane::ownOf(packet, word, 1)] * scale)};
                words.words[word] = wordOf(__float22half2_rn(pairs[word]));
            }
            Plane::store(packet, words, to);
            if (withTail) {
#pragma unroll
                for (int word = 0; word < 4; ++word) {
                    const float2 head = __half22float2(__float22half2_rn(pairs[word]));
                    words.words[word] = wordOf(__floats2half2_rn(pairs[word].x - head.x, pairs[word].y - head.y));
                }
                Plane::store(packet, words, to + planeBytes);
            }
        }
    }

    // NOLINTNEXTLINE(performance-unnecessary-value-param): it is one register
    static __device__ std::uint32_t wordOf(__half2 pair)
    {
        return ::cuda::std::bit_cast<std::uint32_t>(__half2_raw(pair));
    }

    template <typename Real>
    static __device__ void storeExact(const Real (&entries)[ownEntries], double unit, std::byte* to)
    {
#pragma unroll
        for (int own = 0; own < ownEntries; own += 2) {
            reinterpret_cast<Pair<double>*>(to)[pairPlace(coreRowOf(own), coreColOf(own))] = {entries[own] * unit,
                                                                                              entries[own + 1] * unit};
        }
    }

    const Target* m_target;
    Stock* m_stock;
    int m_job;
    int m_row;
    int m_col;
    Tally m_tally;
    bool m_hadRoom = true;
};

} // namespace spamm::cuda::mixed
