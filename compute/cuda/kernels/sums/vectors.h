#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

#include <span>

namespace spamm::cuda {

inline constexpr Index vectorCount = 32;

/// A thread block takes a strip of so many rows of all vectors.
inline constexpr int stripRows = 32;
inline constexpr int stripEntries = stripRows * vectorCount;

/// Vectors lie side by side in a row-major array, padded with zeros to whole patches. For the tiles that a mixed matrix
/// keeps in fp16, each strip has a head and a tail too, scaled by a power of two for each half of the vectors.
struct VectorsView {
    static constexpr Index bytesPerStrip =
        stripEntries * (sizeof(double) + 2 * sizeof(std::uint16_t)) + 2 * sizeof(int);

    double* entries = nullptr;
    std::byte* halves = nullptr;
    int* exponents = nullptr; ///< Of the largest entries, as a double stores them.

    static VectorsView within(std::byte* memory, Index strips)
    {
        std::byte* halves = memory + strips * stripEntries * sizeof(double);
        return {reinterpret_cast<double*>(memory), halves,
                reinterpret_cast<int*>(halves + strips * stripEntries * 2 * sizeof(std::uint16_t))};
    }
};

/// sums = keep·sums + factor·what is added. With a `keep` of 0, the sums are not read.
struct VectorUpdate {
    VectorsView sums;
    double keep = 0.0;
    double factor = 1.0;

    /// Where several thread blocks share a strip: room for the sums of `mostStripBlocks`, and a counter for each strip,
    /// which is zero before and after.
    double* partials = nullptr;
    unsigned* arrivals = nullptr;
};

/// A matrix with few strips would leave most of the GPU waiting for loads, so they are shared by up to so many in all.
inline constexpr unsigned mostStripBlocks = 528;

/// The same, with factors for each vector.
struct UpdateOfEach {
    VectorsView sums;
    // NOLINTBEGIN(modernize-avoid-c-arrays): kernels cannot index a std::array
    double keep[vectorCount] = {};
    double factor[vectorCount] = {};
    // NOLINTEND(modernize-avoid-c-arrays)
};

void launchGaussian(const VectorsView& vectors, Index rows, cudaStream_t stream);

/// Copies the runs of rows end to end.
void launchPackRows(const double* vectors, std::span<const Interval> runs, double* out, cudaStream_t stream);

/// The vectors may be the sums themselves.
void launchAddVectors(const double* vectors, Index rows, const UpdateOfEach& update, cudaStream_t stream);

/// Adds matrix · vectors. The matrix is in fp64 or fp32.
void launchTimesVectors(const MatrixView& matrix, Precision precision, const double* vectors,
                        const VectorUpdate& update, cudaStream_t stream);

inline constexpr int mostPartialDots = 256;

/// Writes some rows of partial dot products, with a column for each vector, and returns how many.
int launchDots(const double* one, const double* other, Index entries, double* partials, cudaStream_t stream);

} // namespace spamm::cuda
