#pragma once

#include "compute/cuda/kernels/schedule/schedule.h"

namespace spamm::cuda::portable {

/// Device arrays for the skipping-error curve.
struct CurveView {
    const double* thresholds = nullptr; ///< Ascending.
    int count = 0;
    double* squaresOfPatches = nullptr; ///< Scratch, all zero: count × the records of C.
    double* squares = nullptr;          ///< For each threshold, its squared error in the schedule's rows.
};

/// Adds each patch's products from the smallest band up, and takes the norm after each band. The schedule is
/// complete, and has `jobs` jobs. C needs no entries.
void launchCurve(const Operands& operands, const CurveView& curve, const Schedule& schedule, Index jobs,
                 bool tensorCores, cudaStream_t stream);

} // namespace spamm::cuda::portable
