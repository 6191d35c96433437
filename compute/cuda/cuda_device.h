#pragma once

#include "compute/device/device.h"

namespace spamm {

/// Which product kernels run. The portable ones are those of GPUs other than Hopper; choosing them there tests them.
enum class CudaKernels {
    Fastest,
    Portable,      ///< mma.sync tensor-core instructions where the precision has them.
    Plain,         ///< No tensor cores, as on Turing for every precision but fp16.
    Patches,       ///< For tests: as Fastest, but small products take the kernels for large ones.
    AlwaysSplit,   ///< For tests: as Patches, but fp32 is split into bf16 parts even where that is not accurate enough.
    AlwaysCorrect, ///< For tests: the same, and then fp64 sums wherever uneven tiles matter, however many they are.
};

struct CudaOptions {
    int device = 0;
    CudaKernels kernels = CudaKernels::Fastest;
};

/// Throws DeviceError, with the reason, if the build has no CUDA or the device cannot run.
DevicePtr makeCudaDevice(const CudaOptions& options = {});

/// Why Auto falls back to the CPU. Nothing if a GPU works, or if the build has no CUDA and so none was expected.
std::optional<std::string> whyNoGpu();

/// 0 where CUDA cannot run.
int gpuCount();

} // namespace spamm
