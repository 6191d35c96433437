#pragma once

#include "compute/cuda/kernels/schedule/schedule.h"

namespace spamm::cuda::portable {

/// The product on any GPU, by fused multiply-adds. Only fp64 can have tensor cores here. Needs PortableJobs.
void launchProduct(const Operands& operands, const Schedule& schedule, bool tensorCores, cudaStream_t stream);

/// On the tensor cores of any GPU that has them for the precision: fp16 or bf16 with HalfJobs, or tf32 with Tf32Jobs.
void launchWideProduct(const Operands& operands, const Schedule& schedule, cudaStream_t stream);

} // namespace spamm::cuda::portable
