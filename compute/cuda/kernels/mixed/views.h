#pragma once

#include "compute/cuda/kernels/views.h"

#include <vector_types.h>

#include <cstdint>

// A mixed matrix keeps each tile of 32×32 in as few bits as its norm allows. Mixed products take and return one.
namespace spamm::cuda::mixed {

inline constexpr TileSize tileSize = TileSize::T32;
inline constexpr int tileEdge = static_cast<int>(tileSize);
inline constexpr int tilesAcross = tilesPerPatchEdge(tileSize);
inline constexpr int patchTiles = tilesPerPatch(tileSize);

/// A tile in 16 bits, and the unit of memory.
inline constexpr int planeBytes = tileEdge * tileEdge * 2;
inline constexpr int exactPlanes = 4;

/// A tile has some of three parts, one behind the other: a head in fp16, scaled by a power of two that follows from the
/// norm; a tail, which is what the head misses, likewise; and the exact entries in fp64.
struct alignas(16) Tile {
    static constexpr std::uint64_t hasHead = 1;
    static constexpr std::uint64_t isFlipped = 2; ///< What is stored is its transpose.
    static constexpr std::uint64_t hasTail = 4;
    static constexpr std::uint64_t hasExact = 8;
    static constexpr std::uint64_t flags = 15;

    double norm = 0.0;       ///< Zero where nothing is stored.
    std::uint64_t place = 0; ///< The address of its first part, plus the flags.
};

/// A patch with tiles, as its row lists it.
struct alignas(16) Link {
    double largestNorm = 0.0;
    int col = 0;
    int patch = -1; ///< Twice the number of its record, plus one if the record holds its transpose.
};

/// A matrix by rows of patches, each in order of its columns. The transpose has other links to the same tiles.
struct Rows {
    const int* starts = nullptr; ///< Of each row's links, and the end of the last. Null for no matrix.
    const Link* links = nullptr;
    const Tile* tiles = nullptr; ///< For each record, row by row.
};

/// The smallest norms, or products of two, for which a head is not enough.
struct Limits {
    double tail = 0.0;
    double exact = 0.0;
};

struct TermRows {
    Rows rows;
    double factor = 1.0;
};

/// What the product of slices has already summed, for each of some consecutive jobs. Without one, all is null.
struct HeadStart {
    static constexpr int quadsInTile = tileEdge * tileEdge / 4;

    struct Counts {
        int links = 0; ///< A job without any has no sums.
        int validProducts = 0;
    };

    int firstJob = 0;
    int wordsEach = 0;
    unsigned* taken = nullptr; ///< A bit for each link of the left factor that it has dealt with.
    Counts* counts = nullptr;
    float4* sums = nullptr; ///< In units of the power of two below the threshold.

    SPAMM_HOST_DEVICE unsigned* takenOf(int job) const
    {
        return taken ? taken + Index{job - firstJob} * wordsEach : nullptr;
    }
    SPAMM_HOST_DEVICE int productsOf(int job) const { return counts ? counts[job - firstJob].validProducts : 0; }

    /// Four entries of each lane at a time, in the order in which a warp holds them.
    SPAMM_HOST_DEVICE float4* sumsOf(int job, int tile) const
    {
        return sums + (Index{job - firstJob} * patchTiles + tile) * quadsInTile;
    }
};

/// For the pairs of patches of each open job that shared memory has no room for.
struct Overflow {
    static constexpr int pairsInSharedMemory = 96;
    static constexpr int openJobs = 16; ///< Of a thread block.

    int2* pairs = nullptr;
    int pairsEach = 0;
};

/// factor·left·right + the terms + identity·I. Any of the matrices may be left out.
struct Formula {
    Rows left;
    Rows right;
    Rows rightTransposed;
    double threshold = 0.0;
    Limits limits;
    double factor = 1.0;
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): device code cannot use std::array
    TermRows terms[2]; ///< A product has at most the first.
    double identity = 0.0;
    Interval patchRows; ///< Those that are computed.
    HeadStart headStart;
    Overflow overflow;
};

/// One patch of the result, whose record has the job's number.
struct alignas(16) Job {
    int row = 0;
    int col = 0;
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): device code cannot use std::array
    int terms[2] = {-1, -1}; ///< Their patches here, as a Link has them.
    PatchRow left;           ///< The links of its row of the left factor,
    PatchRow right;          ///< and of its column of the right one.
};

/// Of one record, or of many together.
struct Tally {
    Index keptTiles = 0;
    Index validProducts = 0;
    double largestNorm = 0.0;
    double squaredNorm = 0.0;
    double squaredDropped = 0.0;
    double trace = 0.0;

    SPAMM_HOST_DEVICE Tally operator+(const Tally& other) const
    {
        return {keptTiles + other.keptTiles,
                validProducts + other.validProducts,
                largestNorm > other.largestNorm ? largestNorm : other.largestNorm,
                squaredNorm + other.squaredNorm,
                squaredDropped + other.squaredDropped,
                trace + other.trace};
    }
};

struct Record {
    int row = 0;
    int col = 0;
    Tally tally;
};

/// A job that finds the slab full ends the launch. The host then starts the unfinished ones again, with another slab.
struct Counters {
    unsigned long long planes = 0; ///< Asked of the slab.
    int jobs = 0;
    int ticket = 0; ///< The next job. The host reads it for progress, and raises it to cancel.
    int firstUnfinished = 0;
};

/// What of a result is kept, and in which parts.
struct Keeping {
    bool isSymmetric = false; ///< Only the upper triangle is computed, and stands for the other too.
    double drop = 0.0;
    bool hasHeads = false; ///< Otherwise every tile is exact, and nothing else.
    Limits limits;

    /// On the device. If given, the drop tolerance and the limits are for a tile's norm times this.
    const double* partnerNorm = nullptr;
};

struct Target {
    Index rows = 0;
    Index cols = 0;
    Keeping keeping;
    Tile* tiles = nullptr;
    Record* records = nullptr;
    bool* isDone = nullptr; ///< Of each job.
    Counters* counters = nullptr;
    std::byte* slab = nullptr;
    Index roomForPlanes = 0;
    int planesAtOnce = 0; ///< A warp takes at least so many from the slab, and need not ask again until they are used.
};

} // namespace spamm::cuda::mixed
