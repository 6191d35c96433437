#pragma once

#include "compute/cuda/kernels/schedule.h"

namespace spamm::cuda::portable {

/// Device arrays for the skipping-error curve.
struct CurveView {
    const double* thresholds = nullptr; ///< Ascending.
    int count = 0;
    double* squaresOfPatches = nullptr; ///< Scratch: count × patches.
    double* errors = nullptr;           ///< count.
};

/// Adds each patch's products from the smallest band up, and takes the norm after each band. C is not touched.
void launchCurve(const Operands& operands, const NormsByDepth& norms, const CurveView& curve, const Schedule& schedule,
                 bool tensorCores, cudaStream_t stream);

} // namespace spamm::cuda::portable
