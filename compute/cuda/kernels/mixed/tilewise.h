#pragma once

#include "compute/cuda/kernels/mixed/views.h"

#include <cuda_runtime_api.h>

// What goes tile by tile: sums, inner products, and the ways to and from a matrix of quarters.
namespace spamm::cuda::mixed {

/// For a formula without a product. As every launch with a Target, it takes jobs by their tickets.
void launchSum(const Formula& formula, const Job* jobs, const Target& target, unsigned threadBlocks,
               cudaStream_t stream);

/// Each record of a matrix in fp32 or fp64 is a job, whose norms are computed again, and may be left out. `entries`
/// starts at the first slot.
void launchPacking(const MatrixView& matrix, Precision precision, int firstSlot, const Target& target,
                   unsigned threadBlocks, cudaStream_t stream);

/// Raises `largest` to the largest tile norm.
void launchLargestNorm(const MatrixView& matrix, double* largest, cudaStream_t stream);

inline constexpr int partsOfInnerProduct = 8;

/// For each row of patches, in so many parts, the sum of the entries of one matrix times those of the other.
void launchInnerProducts(const Rows& one, const Rows& other, bool areSymmetric, Index patchRows, double* parts,
                         cudaStream_t stream);

/// Gives a matrix of quarters a record and the norms for each link of some rows, from `firstLink` on. `slots` starts at
/// zero, and counts the quarters.
void launchDescribePatches(const Rows& matrix, const Interval& patchRows, int firstLink, const MatrixView& to,
                           int* slots, cudaStream_t stream);

/// Then fills in its entries, in fp32 or fp64.
void launchUnpacking(const Rows& matrix, int firstLink, const MatrixView& to, Precision precision, cudaStream_t stream);

/// The first planes of a tile.
struct PlaneCopy {
    std::uint64_t place = 0;
    std::byte* to = nullptr;
    int planes = 0;
};

/// For at least one.
void launchCopyPlanes(const PlaneCopy* copies, Index count, cudaStream_t stream);

} // namespace spamm::cuda::mixed
