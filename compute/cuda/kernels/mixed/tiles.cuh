#pragma once

#include "compute/cuda/kernels/mixed/planes.cuh"

// Finding and reading the tiles of a mixed matrix.
namespace spamm::cuda::mixed {

/// A head is scaled so that its norm has this exponent. So no entry overflows, and a tail keeps its bits.
inline constexpr int headExponent = 14;

template <typename T>
struct alignas(2 * sizeof(T)) Pair {
    T first;
    T second;
};

/// Where this lane's pair of a block lies in the exact part of a tile.
__device__ inline int pairPlace(int coreRow, int coreCol)
{
    return (coreRow * coresAcross + coreCol) * lanesPerWarp + laneIndex();
}

__device__ inline int exponentOf(double norm)
{
    return (__double2hiint(norm) >> 20 & 0x7ff) - 1023;
}

__device__ inline double powerOfTwo(int exponent)
{
    return __hiloint2double((exponent + 1023) << 20, 0);
}

__device__ inline PatchRow linksOf(const Rows& matrix, int row)
{
    return matrix.starts ? PatchRow{matrix.starts[row], matrix.starts[row + 1] - matrix.starts[row]} : PatchRow{};
}

/// The first of so many links that is not left of the column.
__device__ inline int placeOf(int col, const Link* links, int count)
{
    return partitionPoint(0, count, [&](int place) { return links[place].col < col; });
}

/// As a Link has it, or −1.
__device__ inline int patchAt(const Rows& matrix, int row, int col)
{
    const PatchRow own = linksOf(matrix, row);
    const Link* links = matrix.links + own.first;
    const int place = placeOf(col, links, own.count);
    return place < own.count && links[place].col == col ? links[place].patch : -1;
}

__device__ inline Tile tileOf(const Rows& matrix, int patch, int row, int col)
{
    if (patch < 0) {
        return {};
    }
    const bool isFlipped = (patch & 1) != 0;
    Tile tile =
        matrix.tiles[Index{patch >> 1} * patchTiles + (isFlipped ? col * tilesAcross + row : row * tilesAcross + col)];
    tile.place ^= isFlipped ? Tile::isFlipped : 0;
    return tile;
}

/// Gives each of the first lanes a tile of the patch, row by row.
__device__ inline Tile tileOfLane(const Rows& matrix, int patch)
{
    return tileOf(matrix, laneIndex() < patchTiles ? patch : -1, laneIndex() / tilesAcross, laneIndex() % tilesAcross);
}

__device__ inline Tile tileFromLane(const Tile& own, int lane)
{
    return {__shfl_sync(allLanes, own.norm, lane), __shfl_sync(allLanes, own.place, lane)};
}

__device__ inline const std::byte* addressOf(std::uint64_t place)
{
    const auto* address = reinterpret_cast<const std::byte*>(place & ~Tile::flags); // NOLINT(performance-no-int-to-ptr)
    // NOLINTNEXTLINE(readability-implicit-bool-conversion): the form that nvcc knows
    __builtin_assume(__isGlobal(address));
    return address;
}

/// How many planes of fp16 a tile with these flags has.
__device__ inline int halvesIn(std::uint64_t flags)
{
    return __popc(static_cast<unsigned>(flags & (Tile::hasHead | Tile::hasTail)));
}

/// Adds a stored tile, times a factor, to a warp's sums.
class TileReader {
public:
    explicit __device__ TileReader(const Tile& tile) : m_place(tile.place), m_exponent(exponentOf(tile.norm)) {}

    __device__ void addTo(double (&sums)[ownEntries], double factor) const
    {
        if ((m_place & Tile::hasExact) != 0) {
            readExact<ownEntries>(0, [&](int own, double entry) { sums[own] = fma(factor, entry, sums[own]); });
            return;
        }
        float entries[ownEntries] = {};
        addHalves(entries, 1.0F);
#pragma unroll
        for (int own = 0; own < ownEntries; ++own) {
            sums[own] = fma(factor * unit(), static_cast<double>(entries[own]), sums[own]);
        }
    }

    /// For a tile with a head, whose norm times the factor is well within the range of fp32.
    __device__ void addTo(float (&sums)[ownEntries], double factor) const
    {
        addHalves(sums, static_cast<float>(factor * unit()));
    }

    /// Any one entry, for a lane by itself.
    __device__ double at(int givenRow, int givenCol) const
    {
        const int row = isFlipped() ? givenCol : givenRow;
        const int col = isFlipped() ? givenRow : givenCol;
        if ((m_place & Tile::hasExact) != 0) {
            const int core = row / coreEdge * coresAcross + col / coreEdge;
            return exactPart()[core * coreEntries + row % coreEdge * coreEdge + col % coreEdge];
        }
        const __half* head = reinterpret_cast<const __half*>(addressOf(m_place)) + Plane::placeOf(row, col);
        const float tail = (m_place & Tile::hasTail) != 0 ? __half2float(head[tileEdge * tileEdge]) : 0.0F;
        return unit() * (__half2float(*head) + tail);
    }

    /// One column of blocks.
    __device__ void readColumn(int column, double (&entries)[ownInColumn]) const
    {
        if ((m_place & Tile::hasExact) != 0) {
            readExactColumn(column, entries);
            return;
        }
#pragma unroll
        for (int own = 0; own < ownInColumn; ++own) {
            const int row = rowOf(own);
            const int col = colOf(own) + column * coreEdge;
            const __half* head = reinterpret_cast<const __half*>(addressOf(m_place)) +
                                 // NOLINTNEXTLINE(readability-suspicious-call-argument): that is the transpose
                                 (isFlipped() ? Plane::placeOf(col, row) : Plane::placeOf(row, col));
            const float tail = (m_place & Tile::hasTail) != 0 ? __half2float(head[tileEdge * tileEdge]) : 0.0F;
            entries[own] = unit() * (__half2float(*head) + tail);
        }
    }

    __device__ void readExactColumn(int column, double (&entries)[ownInColumn]) const
    {
        readExact<ownInColumn>(column, [&](int own, double entry) { entries[own] = entry; });
    }

    /// Brings all of it from memory to the cache at once, before it is read a column at a time.
    __device__ void prefetch() const
    {
        constexpr int lineBytes = 128;
        const bool isExact = (m_place & Tile::hasExact) != 0;
        const int first = isExact ? halvesIn(m_place) : 0;
        const int end = halvesIn(m_place) + (isExact ? exactPlanes : 0);
        for (int at = first * planeBytes + laneIndex() * lineBytes; at < end * planeBytes;
             at += lanesPerWarp * lineBytes) {
            asm volatile("prefetch.global.L1 [%0];" ::"l"(addressOf(m_place) + at));
        }
    }

private:
    __device__ bool isFlipped() const { return (m_place & Tile::isFlipped) != 0; }
    __device__ double unit() const { return powerOfTwo(m_exponent - headExponent); }

    __device__ const double* exactPart() const
    {
        return reinterpret_cast<const double*>(addressOf(m_place) + Index{halvesIn(m_place)} * planeBytes);
    }

    __device__ void addHalves(float (&sums)[ownEntries], float scale) const
    {
#pragma unroll 1
        for (int part = 0; part < halvesIn(m_place); ++part) {
            Plane plane;
            plane.load(addressOf(m_place) + Index{part} * planeBytes, static_cast<unsigned>(m_place));
            if (isFlipped()) {
                plane.turn();
            }
#pragma unroll
            for (int at = 0; at < ownEntries; ++at) {
                const std::uint32_t word = plane.packets[at / 8].words[at / 2 % 4];
                float& sum = sums[Plane::ownOf(at / 8, at / 2 % 4, at % 2)];
                sum = fmaf(scale, __half2float(__ushort_as_half(word >> (at % 2 * 16))), sum);
            }
        }
    }

    /// Takes so many entries, from this column of blocks on.
    template <int Count, typename Take>
    __device__ void readExact(int firstCol, const Take& take) const
    {
        const double* part = exactPart();
        if (isFlipped()) {
            const double* first = part + (firstCol * coresAcross * coreEntries + colOf(0) * coreEdge + rowOf(0));
#pragma unroll
            for (int own = 0; own < Count; ++own) {
                take(own, first[(coreColOf(own) * coresAcross + coreRowOf(own)) * coreEntries + own % 2 * coreEdge]);
            }
        } else {
#pragma unroll
            for (int own = 0; own < Count; own += 2) {
                const Pair<double> pair =
                    reinterpret_cast<const Pair<double>*>(part)[pairPlace(coreRowOf(own), firstCol + coreColOf(own))];
                take(own, pair.first);
                take(own + 1, pair.second);
            }
        }
    }

    std::uint64_t m_place;
    int m_exponent;
};

} // namespace spamm::cuda::mixed
