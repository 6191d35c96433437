#pragma once

#include "compute/core/index.h"
#include "compute/core/precision.h"
#include "compute/core/tile_size.h"

#include <cstddef>
#include <cstdint>
#include <limits>

// What the kernels are told about device memory. Nothing here owns any.
namespace spamm::cuda {

/// A thread block computes a patch of C. Matrices list their patches in compressed rows.
inline constexpr int patchEdge = 128;

/// A patch stores only those of its quarters that have a tile. On water that takes a third less memory than whole
/// patches, and a quarter is still as large as the boxes in which the copy engine is quick.
inline constexpr int quarterEdge = 64;
inline constexpr int quarterEntries = quarterEdge * quarterEdge;

/// Validity is tracked for blocks of 16×16×16, the smallest tile, so that one kernel serves every tile size.
/// The 16 columns of A and rows of B under a patch are a slice.
inline constexpr int blockEdge = 16;
inline constexpr int blocksPerPatchEdge = patchEdge / blockEdge;

SPAMM_HOST_DEVICE constexpr int tilesPerPatchEdge(TileSize tile)
{
    return patchEdge / static_cast<int>(tile);
}

SPAMM_HOST_DEVICE constexpr int tilesPerPatch(TileSize tile)
{
    return tilesPerPatchEdge(tile) * tilesPerPatchEdge(tile);
}

/// The slots in which a patch's quarters lie, or −1. A tile of 128 has all four or none.
struct alignas(16) Quarters {
    int upperLeft = -1;
    int upperRight = -1;
    int lowerLeft = -1;
    int lowerRight = -1;

    /// The halves are 0 or 1. Choosing, unlike indexing, leaves the slots in registers.
    SPAMM_HOST_DEVICE int at(int rowHalf, int colHalf) const
    {
        const int upper = colHalf == 0 ? upperLeft : upperRight;
        const int lower = colHalf == 0 ? lowerLeft : lowerRight;
        return rowHalf == 0 ? upper : lower;
    }

    /// Gives slots from `next` on to the quarters whose bits are set, row by row, and advances it.
    SPAMM_HOST_DEVICE static Quarters taking(unsigned wanted, int& next)
    {
        const auto slotFor = [&](unsigned bit) { return (wanted & bit) != 0 ? next++ : -1; };
        return {slotFor(1U), slotFor(2U), slotFor(4U), slotFor(8U)};
    }
};

/// A product lists some patches without any quarter, even beyond the edge of the matrix.
struct alignas(32) PatchRecord {
    int row = 0;
    int col = 0;
    double largestNorm = 0.0;
    Quarters quarters;
};

/// The records of one row of patches, in order of their columns.
struct alignas(8) PatchRow {
    int first = 0;
    int count = 0;
};

/// The row-major array in which a matrix has its quarters. One of our own has them one below the other. A caller's
/// dense array has them side by side too, and those at its edges are cut off.
struct ArrayShape {
    int rows = std::numeric_limits<int>::max();
    int cols = quarterEdge;
    int pitch = quarterEdge; ///< Entries from one row to the next.
    int slotShift = 0;       ///< A slot has its quarter's row above so many bits, and its column in them.

    /// Only there do slots have a column.
    SPAMM_HOST_DEVICE bool isBorrowed() const { return slotShift > 0; }

    SPAMM_HOST_DEVICE int firstRowOf(int slot) const { return (slot >> slotShift) * quarterEdge; }
    SPAMM_HOST_DEVICE int firstColOf(int slot) const { return (slot & ((1 << slotShift) - 1)) * quarterEdge; }

    /// In a caller's array.
    SPAMM_HOST_DEVICE Quarters slotsOfPatch(int row, int col) const
    {
        const int upper = (2 * row << slotShift) + 2 * col;
        const int lower = upper + (1 << slotShift);
        return {upper, upper + 1, lower, lower + 1};
    }
};

/// A tile-sparse matrix. Whatever lies beyond its edges is zero.
struct MatrixView {
    Index rows = 0;
    Index cols = 0;
    PatchRow* patchRows = nullptr;
    PatchRecord* patches = nullptr;
    Index patchCount = 0;
    double* norms = nullptr; ///< For each record, those of its tiles, row by row.
    std::byte* entries = nullptr;
    Index slots = 0;
    ArrayShape array = {}; ///< Only the norms and the scheduled Hopper products can take a caller's.

    /// For each record, a bit for each of its tiles that is uneven. Only fp32 matrices that were loaded have these.
    std::uint64_t* unevenTiles = nullptr;
};

/// C = A·B.
struct Operands {
    MatrixView a;
    MatrixView b;
    MatrixView c;
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;
};

} // namespace spamm::cuda
