#pragma once

#include "compute/cuda/arrays/gpu_array.h"
#include "compute/device/device.h"

#include <array>

// For callers whose matrices are on a GPU already, and must stay there. Without CUDA, all that needs a GPU throws
// DeviceError.
namespace spamm {

/// One device for each GPU, since making one takes longer than a small product.
DevicePtr sharedGpu(int gpu);

/// A source that its GPU reads where it lies. Waits for the array's stream, and refuses entries that are not finite.
/// The array must outlive the source.
SourcePtr borrowGpuArray(const std::string& name, const GpuArray& array, const Progress& progress);

/// The same for compressed rows, whose caller has checked their columns and values.
SourcePtr borrowGpuCsr(const std::string& name, const GpuCsr& arrays, const Progress& progress);

// These read a matrix on the arrays' GPU, into fp32 or fp64, and wait for their stream. `placeOf` is as
// DeviceMatrix::readInto() takes it.

void copyToGpuArray(const DeviceMatrix& matrix, std::span<const std::int32_t> placeOf, const GpuArray& array);

/// Fills in the values at the given columns.
void copyToGpuPattern(const DeviceMatrix& matrix, std::span<const std::int32_t> placeOf, const GpuCsr& arrays);

/// For each row, the entries that are neither zero nor below `least`. The second fills in their columns and values.
std::vector<Index> countForGpuCsr(const DeviceMatrix& matrix, double least);
void copyToGpuCsr(const DeviceMatrix& matrix, double least, const GpuCsr& arrays);

/// C = A·B, for arrays on one GPU and one stream. C is in fp32 or fp64.
struct ArrayProduct {
    GpuArray a;
    GpuArray b;
    GpuArray c;
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;
    double threshold = 0.0;
    double drop = 0.0;
};

/// The entries of A and of B that the precision rounds to zero.
using FlushedEntries = std::array<Index, 2>;

/// Gives the bits that loading and Device::multiply give, but with no norm map on the host, and in memory that is kept
/// from one call to the next. C is complete in the order of its stream. Returns none, and leaves C undefined, where the
/// entries are near the ends of the range or beyond, or copies of the whole arrays do not fit: those need the maps.
std::optional<FlushedEntries> multiplyGpuArrays(const ArrayProduct& product, const Progress& progress);

/// Frees what every GPU keeps for later calls. Returns whether there was any.
bool releaseGpuMemory();

} // namespace spamm
