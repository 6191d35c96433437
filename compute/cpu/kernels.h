#pragma once

#include "compute/core/norm.h"
#include "compute/core/sparse_grid.h"
#include "compute/cpu/host_matrix.h"

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace spamm::cpu {

/// The product walks the inner dimension in chunks of this many entries. A chunk is summed in registers and then added
/// to the tile's sum, so this constant fixes the bits of the result; the patches and the threads do not.
inline constexpr Index chunkDepth = 128;

/// The tiles along a chunk, at the smallest size.
inline constexpr Index mostSteps = chunkDepth / rowPadding;

/// A patch is the part of C that one thread computes at a time.
inline constexpr Index largestPatchEdge = 512;
inline constexpr Index mostPatchTiles = largestPatchEdge / rowPadding;

/// Of the tiles of A in one chunk and patch. Zero where there is none.
using NormsBySteps = std::array<std::array<double, mostPatchTiles>, mostSteps>;

/// For each tile row of a patch, a bit for each l of the chunk.
using StepsOfRows = std::array<std::uint64_t, mostPatchTiles>;

/// Entries from one packed row of A to the next. The extra keeps neighbouring rows in different cache sets.
inline constexpr Index packedRowStride = chunkDepth + rowPadding;

/// Kernels::countValid takes this many rows of the map of A at once.
inline constexpr Index countedRows = 8;

/// One l: a column of those rows, and a row of b that is not empty.
struct CountedStep {
    Index l = 0;
    std::array<double, countedRows> a{};
    SparseLine<double> b = {};
};

/// One column of those rows in the maps of C.
struct CountedColumn {
    std::array<std::int64_t, countedRows> valid{};
    std::array<double, countedRows> bounds{};
};

/// A binary floating-point format narrower than double.
struct NumberFormat {
    int digits = 0;
    double smallestNormal = 0.0;
    double largest = 0.0;
};

/// What rounding has met. Each thread has its own, on its own cache line.
struct alignas(cacheLineBytes) EntryTally {
    double largest = 0.0;
    Index flushed = 0;
};

/// What happens to entries as they are packed.
template <typename Real>
struct Packing {
    Index edge = 0;
    Real factor = 1;
    bool narrowToTf32 = false;
};

/// For each l of a chunk, where a tile starts.
using TilesBySteps = std::array<const std::byte*, mostSteps>;

/// Products of one chunk that go into one sum.
template <typename Real>
struct Run {
    const TilesBySteps* ofA = nullptr;
    Real* sum = nullptr;     ///< One tile, row-major.
    std::uint32_t steps = 0; ///< A bit for each l of the chunk.
    bool startsSum = false;  ///< The sum is uninitialised.
};

/// What to fetch while multiplying: addresses that each start some cache lines. The array goes on for chunkDepth
/// entries beyond `end`.
struct Lookahead {
    static constexpr Index linesEach = 8;

    const std::byte* const* next = nullptr;
    const std::byte* const* end = nullptr;
};

/// Turns a sum into a result: y = sum · first · second.
template <typename Real>
struct Finish {
    Real first = 1;
    Real second = 1;
};

template <typename Real>
struct TypedKernels {
    /// The sum of the squares of a tile, in one order for either type and any stride.
    double (*squaresOfTile)(const Real* tile, Index stride, Index edge);

    /// Copies a tile to step `l` of the chunk of one packed tile row of A, or tile column of B. Those take
    /// edge × packedRowStride entries. Returns where the copy starts.
    const Real* (*packA)(const Real* tile, const Packing<Real>& packing, Index l, Real* packed);
    const Real* (*packB)(const Real* tile, const Packing<Real>& packing, Index l, Real* packed);

    /// Add the products of runs that share a tile column of B. The first takes packed tiles, and the second stored ones
    /// of the smallest size.
    void (*addProducts)(std::span<const Run<Real>> runs, const TilesBySteps& ofB, Index edge, Lookahead& lookahead);
    void (*addProductsInPlace)(std::span<const Run<Real>> runs, const TilesBySteps& ofB, Lookahead& lookahead);

    void (*finishTile)(Real* sum, Index edge, const Finish<Real>& finish);

    /// Copies past the cache. Other threads see the copy after Kernels::flushStreams.
    void (*streamTile)(const Real* tile, Index edge, Real* out);
    void (*streamTransposed)(const Real* tile, Index edge, Real* out);

    /// sum += factor · the tile, or its transpose.
    void (*addTile)(const Real* tile, Index edge, double factor, bool transposed, double* sum);
    void (*roundTile)(const double* sum, Index edge, Real* out);

    /// sums += factor · tile · vectors, which both have DeviceVectors::count columns. It fetches the next tile
    /// meanwhile.
    void (*addTimesVectors)(const Real* tile, const Real* next, Index edge, double factor, const double* vectors,
                            double* sums);

    /// Adds `terms` to `total`, and returns the sum of the squares of the new total.
    double (*addAndSquare)(std::span<const Real> terms, double* total);
};

/// The loops that are compiled once for each instruction set. Arrays are aligned and padded as HostMatrix's rows are.
struct Kernels {
    std::string_view instructionSet;

    /// Rounds in place, unless the format is null.
    void (*roundEntries)(std::span<double> entries, const NumberFormat* format, EntryTally& tally);

    /// Adds the steps, in their order, to the sums of the columns that they have. The threshold is positive.
    void (*countValid)(std::span<const CountedStep> steps, double threshold, CountedColumn* sums);

    /// Finds the steps at which the norms of some rows of A, times those of a column of B, are at least `floor` and
    /// below `ceiling`. Returns a bit for each row that has any.
    std::uint32_t (*findSteps)(const NormsBySteps& a, Index rows, const double* b, std::uint32_t stepsOfB, double floor,
                               double ceiling, StepsOfRows& found);

    /// The magnitudes need no alignment or padding.
    SquareSum (*sumSquares)(std::span<const double> magnitudes);

    void (*widenFp16)(const std::uint16_t* halves, Index count, float* out);
    void (*widenBf16)(const std::uint16_t* halves, Index count, float* out);

    /// Rounds factor · entries to fp32.
    void (*narrow)(const double* entries, Index count, double factor, float* out);

    void (*flushStreams)();

    TypedKernels<float> floats;
    TypedKernels<double> doubles;

    template <typename Real>
    const TypedKernels<Real>& of() const
    {
        if constexpr (std::is_same_v<Real, float>) {
            return floats;
        } else {
            return doubles;
        }
    }
};

/// Those of the best instruction set that this processor has.
const Kernels& kernels();

} // namespace spamm::cpu
