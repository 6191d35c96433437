#pragma once

#include "compute/cuda/kernels/mixed/views.h"

#include <cuda_runtime_api.h>

namespace spamm::cuda::mixed {

/// The factors have heads, and the threshold is a normal number. Runs on Turing and later.
void launchProduct(const Formula& formula, const Job* jobs, const Target& target, unsigned threadBlocks,
                   cudaStream_t stream);

} // namespace spamm::cuda::mixed
