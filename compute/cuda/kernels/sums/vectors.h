#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

// Vectors lie side by side in a row-major array, padded with zeros to whole patches.
namespace spamm::cuda {

inline constexpr Index vectorCount = 32;

/// sums = keep·sums + factor·what is added. With a `keep` of 0, the sums are not read.
struct VectorUpdate {
    double* sums = nullptr;
    double keep = 0.0;
    double factor = 1.0;
};

/// The same, with factors for each vector.
struct UpdateOfEach {
    double* sums = nullptr;
    // NOLINTBEGIN(modernize-avoid-c-arrays): kernels cannot index a std::array
    double keep[vectorCount] = {};
    double factor[vectorCount] = {};
    // NOLINTEND(modernize-avoid-c-arrays)
};

void launchAddVectors(const double* vectors, Index entries, const UpdateOfEach& update, cudaStream_t stream);

/// Adds matrix · vectors. The matrix is in fp64 or fp32.
void launchTimesVectors(const MatrixView& matrix, Precision precision, const double* vectors,
                        const VectorUpdate& update, cudaStream_t stream);

inline constexpr int mostPartialDots = 256;

/// Writes some rows of partial dot products, with a column for each vector, and returns how many.
int launchDots(const double* one, const double* other, Index entries, double* partials, cudaStream_t stream);

} // namespace spamm::cuda
