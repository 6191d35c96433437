#pragma once

#include "compute/cuda/kernels/views.h"
#include "compute/cuda/runtime/runtime.h"
#include "compute/device/device_matrix.h"
#include "compute/device/uneven_tiles.h"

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
struct PatchMatrix : DeviceMatrix {
    PatchMatrix(const MatrixLayout& layout, int onDevice) : shape(layout), device(onDevice) {}

    MatrixLayout layout() const override { return shape; }
    SparseGrid<double> fetchNorms() const override;
    SourcePtr intoSource(const Progress& progress) && override;

    MatrixView view() const
    {
        const auto [first, array] = borrowed.value_or(BorrowedEntries{entries.data(), {}});
        return {shape.rows, shape.cols, patchRows.data(),  patches.data(), patchCount, norms.data(), first,
                slots,      array,      unevenTiles.data()};
    }

    Index slotBytes() const { return quarterEntries * inputBytes(shape.precision); }

    /// With its norms.
    Index recordBytes() const { return Index{sizeof(PatchRecord)} + tilesPerPatch(shape.tile) * Index{sizeof(double)}; }

    MatrixLayout shape;
    int device;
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

/// Lets a result keep its matrix, and so that one's memory, if it is of this kind and on this device.
template <typename Matrix>
Matrix& reusedOrNew(Product& result, const MatrixLayout& layout, int device)
{
    const auto* old = dynamic_cast<const Matrix*>(result.matrix.get());
    if (!old || old->device != device) {
        result.matrix.reset();
        result.matrix = std::make_unique<Matrix>(layout, device);
    }
    auto& matrix = static_cast<Matrix&>(*result.matrix);
    matrix.shape = layout;
    return matrix;
}

/// Unpacks a mixed matrix, which keeps the copy. Throws std::bad_cast for a matrix of another back end.
const PatchMatrix& onGpu(const DeviceMatrix& matrix);

} // namespace spamm::cuda
