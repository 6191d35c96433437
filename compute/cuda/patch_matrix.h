#pragma once

#include "compute/cuda/gpu_matrix.h"
#include "compute/cuda/kernels/split/evenness.h"
#include "compute/cuda/kernels/views.h"

#include <optional>

namespace spamm::cuda {

/// What is stored or left out as a whole: a quarter, or the patch that a tile of 128 fills.
constexpr TileSize storedBlockFor(TileSize tile)
{
    return tile == TileSize::T128 ? tile : TileSize::T64;
}

/// The copy engine counts the rows of all quarters in 32 bits.
inline constexpr Index mostSlots = Index{1} << 25;

/// A caller's dense array, as the entries of a matrix.
struct BorrowedEntries {
    std::byte* first = nullptr;
    ArrayShape array;
};

/// Owns what a MatrixView shows, unless the entries are borrowed. The arrays may be larger than the counts.
struct PatchMatrix : GpuMatrix {
    using GpuMatrix::GpuMatrix;

    Readable readable() const override
    {
        return {Readable::Form::Quarters, shape.rows, shape.cols, shape.precision, view()};
    }
    SparseGrid<double> fetchNorms() const override;
    bool storesOneTriangle() const override { return false; }
    double trace() const override;
    Index bytes() const override { return patches.bytes() + norms.bytes() + entries.bytes(); }

    MatrixView view() const
    {
        const auto [first, array] = borrowed.value_or(BorrowedEntries{entries.data(), {}});
        return {shape.rows, shape.cols, patchRows.data(),  patches.data(), patchCount, norms.data(), first,
                slots,      array,      unevenTiles.data()};
    }

    Index slotBytes() const { return quarterEntries * inputBytes(shape.precision); }

    /// With its norms.
    Index recordBytes() const { return Index{sizeof(PatchRecord)} + tilesPerPatch(shape.tile) * Index{sizeof(double)}; }

    Index patchCount = 0;
    Index slots = 0;
    DeviceArray<PatchRow> patchRows;
    DeviceArray<PatchRecord> patches;
    DeviceArray<double> norms;
    DeviceArray<std::byte> entries;
    DeviceArray<std::uint64_t> unevenTiles;
    std::optional<BorrowedEntries> borrowed;

    /// As in NormMap, or for a product a bound and nothing.
    double largestEntry = 0.0;
    std::optional<UnevenTiles> uneven;
};

using PatchesPtr = std::shared_ptr<const PatchMatrix>;

/// The matrix itself, which must outlive the pointer, or else a copy of a mixed one in fp64, which is several times as
/// large. Throws MemoryError.
PatchesPtr unpackedIfMixed(const DeviceMatrix& matrix);

} // namespace spamm::cuda
