#pragma once

#include "compute/cuda/arrays/gpu_array.h"
#include "compute/cuda/kernels/transfer/entries.h"

// Between a caller's dense arrays and quarters.
namespace spamm::cuda {

inline cudaStream_t streamOf(const GpuArray& array)
{
    return static_cast<cudaStream_t>(array.stream);
}

/// Orders the entries that are not finite by their place: 4 × (row × cols + col), plus one of these.
enum class NotFinite { Nan, Infinity, MinusInfinity };
inline constexpr unsigned long long allFinite = ~0ULL;

/// Lowers `first` to the key of each such entry in some of the quarters, which are counted row by row. Marks
/// those of them that are not zero.
void launchSurvey(const GpuArray& array, const Interval& quarters, unsigned long long* first, std::uint8_t* isOccupied,
                  cudaStream_t stream);

void launchGather(const GpuArray& array, const QuarterBatch& batch, cudaStream_t stream);

/// Rounds the array into a matrix that has room for a record and four slots for every patch, and writes all of it but
/// the norms. Quarters of zeros are left out. A NaN counts as an infinite entry in the statistics.
void launchPack(const GpuArray& array, const MatrixView& matrix, TileSize tile, Precision precision,
                EntryStatistics* statistics, cudaStream_t stream);

/// Raises `largest` to the largest product of two tile norms in A·B, for matrices with a record for every patch.
void launchLargestProduct(const MatrixView& a, const MatrixView& b, TileSize tile, double* largest,
                          cudaStream_t stream);

/// Writes every entry of the array. Both are in fp32 or fp64.
void launchUnpack(const MatrixView& matrix, Precision precision, const GpuArray& array, cudaStream_t stream);

/// Sums the diagonal within each row of patches, for a square matrix in fp32 or fp64.
void launchDiagonalSums(const MatrixView& matrix, Precision precision, double* ofPatchRows, cudaStream_t stream);

} // namespace spamm::cuda
