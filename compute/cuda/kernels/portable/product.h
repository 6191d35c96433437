#pragma once

#include "compute/cuda/kernels/schedule.h"

namespace spamm::cuda::portable {

/// The product on any GPU. With tensor cores, fp32 values are narrowed to tf32.
void launchProduct(const Operands& operands, const Epilogue& epilogue, const Schedule& schedule, bool tensorCores,
                   cudaStream_t stream);

} // namespace spamm::cuda::portable
