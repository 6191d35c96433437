#pragma once

#include "compute/cuda/kernels/schedule/schedule.h"

// The products for compute capability 9.0.
namespace spamm::cuda::hopper {

/// fp16 and bf16. Needs HalfJobs.
void launchHalfProduct(const Operands& operands, const Schedule& schedule, cudaStream_t stream);

/// fp64, or fp32 values with products and sums in fp64. Needs Fp64Jobs.
void launchFp64Product(const Operands& operands, const Schedule& schedule, cudaStream_t stream);

/// Needs Tf32Jobs.
void launchTf32Product(const Operands& operands, const Schedule& schedule, cudaStream_t stream);

/// The split product multiplies A and B by this first, so that even the smallest fp32 value is a sum of bf16 values.
inline constexpr float splitScale = 0x1p16F;

/// fp32, as six products of bf16 parts. Needs SplitJobs, and room in fp32 for the scale.
void launchSplitProduct(const Operands& operands, const Schedule& schedule, cudaStream_t stream);

/// After a split product: lists the tiles of C in which uneven tiles of A or B matter, in place of its schedule.
Schedule launchCorrectionList(const Operands& operands, const Schedule& ofSplit, cudaStream_t stream);

/// Computes those tiles again, with fp64 sums.
void launchCorrectionProduct(const Operands& operands, const Schedule& schedule, cudaStream_t stream);

struct SmallProduct {
    double threshold = 0.0; ///< Positive.
    bool upperTriangle = false;
    int firstPatchRow = 0;
    unsigned long long* validProducts = nullptr; ///< Zero at the start.
};

/// In any precision, with fp64 sums for fp32. Needs no schedule: C has four slots for each of the patches that it
/// counts, row by row. Their records start without quarters, and get those that have a product.
void launchSmallProduct(const Operands& operands, const SmallProduct& product, cudaStream_t stream);

} // namespace spamm::cuda::hopper
