#pragma once

#include "compute/cuda/kernels/common.cuh"

// A product is several kernels in a row, and for small matrices the gaps between them count. On Hopper a kernel can be
// started while the one before it still runs, and wait for it from the inside.
namespace spamm::cuda {

__device__ inline void letNextKernelStart()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// What the previous kernel wrote must be read after this, and not through __ldg, which the compiler may move up.
__device__ inline void awaitPreviousKernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

struct LaunchShape {
    unsigned grid = 0;
    unsigned threads = 0;
    std::size_t sharedBytes = 0;
};

/// `early` is only for kernels that were compiled for Hopper and call awaitPreviousKernel().
template <typename... Arguments>
void launchChained(void (*kernel)(Arguments...), const LaunchShape& shape, bool early, cudaStream_t stream,
                   std::type_identity_t<Arguments>... arguments)
{
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{shape.grid, shape.threads, shape.sharedBytes, stream, &attribute, early ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

} // namespace spamm::cuda
