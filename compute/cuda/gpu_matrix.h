#pragma once

#include "compute/cuda/kernels/transfer/reading.h"
#include "compute/cuda/runtime/runtime.h"
#include "compute/device/device_matrix.h"

namespace spamm::cuda {

/// What the two formats share: quarters, which a PatchMatrix has, and the tiles of a MixedMatrix.
struct GpuMatrix : DeviceMatrix, Spare {
    /// The device is the current one.
    GpuMatrix(const MatrixLayout& layout, int onDevice) : shape(layout), device(onDevice) {}

    virtual Readable readable() const = 0;

    MatrixLayout layout() const override { return shape; }
    void read(const Block& block, double* out, Index stride) const override;
    SparseGrid<double> nonzeros(double least, const Progress& progress) const override;
    void readInto(SparseGrid<double>& grid, std::span<const std::int32_t> placeOf,
                  const Progress& progress) const override;
    std::vector<Index> countsIn(const MagnitudeBins& bins) const override;

    MatrixLayout shape;
    int device;
    bool isReusable = false; ///< It has the work space that another result needs.
};

/// Throws std::bad_cast for a matrix of another back end.
inline const GpuMatrix& gpuMatrix(const DeviceMatrix& matrix)
{
    return dynamic_cast<const GpuMatrix&>(matrix);
}

/// Lets a result keep its matrix, and so that one's memory, if it is of this kind and on the current device. Otherwise
/// it gets a spare, but only of the same layout, or a small matrix might hold on to the memory of a large one.
template <typename Matrix>
Matrix& reusedOrNew(DeviceResult& result, const MatrixLayout& layout, int device)
{
    const auto* old = dynamic_cast<const Matrix*>(result.matrix.get());
    if (!old || old->device != device) {
        result.matrix.reset();
        auto spare = takeSpare<Matrix>([&](const Matrix& each) { return each.shape == layout; });
        result.matrix = spare ? std::move(spare) : std::make_unique<Matrix>(layout, device);
    }
    auto& matrix = static_cast<Matrix&>(*result.matrix);
    matrix.shape = layout;
    matrix.isReusable = true;
    return matrix;
}

} // namespace spamm::cuda
