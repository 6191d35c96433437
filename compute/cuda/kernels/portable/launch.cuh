#pragma once

#include "compute/cuda/kernels/portable/band_adder.cuh"
#include "compute/cuda/kernels/transfer/entries.h"

namespace spamm::cuda::portable {

/// Sums in fp64 take half of all registers, which leaves room for one thread block on a multiprocessor.
template <typename Math>
inline constexpr int threadBlocksPerMultiprocessor = sizeof(DealtSums<Math>) > 128 * sizeof(float) ? 1 : 2;

template <typename Input>
__device__ Stage<Input>* sharedStages()
{
    return reinterpret_cast<Stage<Input>*>(dynamicSharedBytes());
}

/// Calls the function with the arithmetic of the error curve.
template <typename Function>
void withMath(Precision precision, bool tensorCores, const Function& function)
{
    withInputType(precision, [&]<typename Input>(Input) {
        if (!tensorCores) {
            function(FusedMultiplyAdd<Input>{});
        } else if constexpr (std::is_same_v<Input, double>) {
            function(MmaFp64<double>{});
        } else if constexpr (std::is_same_v<Input, float>) {
            function(MmaThreeTf32{});
        } else {
            function(Mma16Bit<Input>{});
        }
    });
}

/// One thread block for each patch, rather than a persistent grid, lets the slider's kernels in between them.
template <typename Math, typename... Arguments>
void launchOverPatches(void (*kernel)(Schedule, Arguments...), const Schedule& schedule, Index mostJobs,
                       cudaStream_t stream, std::type_identity_t<Arguments>... arguments)
{
    using Input = Math::Input;
    static_assert(fitsEveryArchitecture<Input>());
    const int sharedBytes = stagesFor<Input>(kernelArchitecture()) * static_cast<int>(sizeof(Stage<Input>));
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes));
    kernel<<<gridFor(mostJobs, 1), threads, sharedBytes, stream>>>(schedule, arguments...);
    check(cudaGetLastError());
}

} // namespace spamm::cuda::portable
