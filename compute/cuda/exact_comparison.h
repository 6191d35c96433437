#pragma once

#include "compute/core/progress.h"
#include "compute/cuda/blas.h"
#include "compute/studies/measured_error.h"
#include "compute/matrix/problem.h"

namespace spamm::cuda {

/// Multiplier::compareWithExact, for a result on the device.
TileErrors compareWithExact(const Problem& problem, const MatrixView& result, const Activation& activation,
                            const Blas& blas, const Stream& stream, const Progress& progress);

} // namespace spamm::cuda
