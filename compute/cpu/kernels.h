#pragma once

#include "compute/matrix/device.h"
#include "compute/cpu/host_matrix.h"

#include <cstdint>
#include <span>
#include <string_view>

namespace spamm::cpu {

/// The product walks the inner dimension in chunks of this many entries. A chunk is summed in registers and then added
/// to the tile's sum, so this constant fixes the bits of the result; the patches and the threads do not.
inline constexpr Index chunkDepth = 128;

/// Entries from one packed row of A to the next. The extra keeps neighbouring rows in different cache sets.
inline constexpr Index packedRowStride = chunkDepth + rowPadding;

/// The largest block that Kernels::countValid takes.
inline constexpr Index countedRows = 8;
inline constexpr Index countedColumns = 256;

/// A binary floating-point format narrower than double.
struct NumberFormat {
    int digits = 0;
    double smallestNormal = 0.0;
    double largest = 0.0;
};

/// What happens to entries as they are packed.
template <typename Real>
struct Packing {
    Index edge = 0;
    Real factor = 1;
    bool narrowToTf32 = false;
};

/// Products of one chunk that go into one sum.
template <typename Real>
struct Run {
    const Real* rowsOfA = nullptr; ///< Packed.
    Real* sum = nullptr;           ///< One tile, row-major.
    std::uint32_t steps = 0;       ///< A bit for each l of the chunk.
    bool startsSum = false;        ///< The sum is uninitialised.
};

/// Cache lines below one another. The last rows may lie beyond the matrix, so the address is a mere number.
struct LineColumn {
    static constexpr Index rows = 8;

    std::uintptr_t first = 0;
    std::uintptr_t stride = 0;
};

/// What to fetch while multiplying. The array goes on for chunkDepth entries beyond `end`.
struct Lookahead {
    const LineColumn* next = nullptr;
    const LineColumn* end = nullptr;
};

/// Turns a sum into a result: y = sum · first · second, then the epilogue.
template <typename Real>
struct Finish {
    Real first = 1;
    Real second = 1;
    bool mrelu = false;
    Real bias = 0;
};

template <typename Real>
struct TypedKernels {
    /// The norm of each tile of a view that is one tile high.
    void (*tileNorms)(const View<Real>& entries, Index edge, double* norms);

    /// Copies a tile, padded with zeros, to step `l` of the chunk of one packed tile row of A, or tile column of B.
    /// Those take edge × packedRowStride entries.
    void (*packA)(const View<Real>& tile, const Packing<Real>& packing, Index l, Real* packed);
    void (*packB)(const View<Real>& tile, const Packing<Real>& packing, Index l, Real* packed);

    /// Adds the products of runs that share a packed tile column of B.
    void (*addProducts)(std::span<const Run<Real>> runs, const Real* columnOfB, Index edge, Lookahead& lookahead);

    /// Stores `cols` entries of a row of tiles, past the cache. A null sum is zero.
    void (*storeTiles)(const Real* const* sums, Index edge, const Finish<Real>& finish, Index rows, Index cols,
                       Real* out, Index stride);

    /// Adds `terms` to `total`, and returns the sum of the squares of the new total.
    double (*addAndSquare)(std::span<const Real> terms, double* total);
};

/// The loops that are compiled once for each instruction set. Arrays are aligned and padded as HostMatrix's rows are.
struct Kernels {
    std::string_view instructionSet;

    /// Rounds in place, unless the format is null, and updates the map's largest and flushed entries.
    void (*roundEntries)(std::span<double> entries, const NumberFormat* format, NormMap& tally);

    /// Fills a block of the maps. The threshold is positive.
    void (*countValid)(const Grid<double>& a, const Grid<double>& b, double threshold, const Block& cells,
                       WorkloadMaps& maps);

    void (*widenFp16)(const View<std::uint16_t>& halves, float* out, Index stride);
    void (*widenBf16)(const View<std::uint16_t>& halves, float* out, Index stride);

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
