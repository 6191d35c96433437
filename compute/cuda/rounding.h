#pragma once

#include "compute/core/progress.h"
#include "compute/cuda/kernels/views.h"
#include "compute/cuda/runtime.h"
#include "compute/matrix/problem.h"

// The two passes that stream a source through the device, panel by panel, rounding it to a precision.
namespace spamm::cuda {

/// Stage 1. Holds one panel at a time.
NormMap streamNormMap(const MatrixSource& source, TileSize tile, Precision precision, const Stream& stream,
                      const Progress& progress);

/// Fills all of the padded `target`.
void loadRounded(const MatrixSource& source, Precision precision, const MatrixView& target, const Stream& stream,
                 const Progress& progress);

} // namespace spamm::cuda
