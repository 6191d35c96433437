#pragma once

#include "compute/cuda/kernels/views.h"
#include "compute/studies/measured_error.h"

#include <cuda_runtime_api.h>

namespace spamm::cuda {

/// Holds part of C̃, without its padding, against the exact panel of the same size after the activation.
/// `errors` gets one entry for each of its tiles, row by row.
void launchCompare(const MatrixView& result, Precision precision, const double* exact, const Activation& activation,
                   TileSize tile, TileError* errors, cudaStream_t stream);

} // namespace spamm::cuda
