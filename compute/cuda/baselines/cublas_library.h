#pragma once

#include "compute/core/shared_library.h"
#include "compute/cuda/runtime/runtime.h"

#include <cublas_v2.h>

namespace spamm::cuda {

struct Cublas : SharedLibrary {
    Cublas() : SharedLibrary("libcublas", CUBLAS_VER_MAJOR) {}

    SPAMM_IMPORT(cublasCreate);
    SPAMM_IMPORT(cublasDestroy);
    SPAMM_IMPORT(cublasSetStream);
    SPAMM_IMPORT(cublasSetMathMode);
    SPAMM_IMPORT(cublasGetStatusString);
    SPAMM_IMPORT(cublasGemmEx_64);
    SPAMM_IMPORT(cublasSsyrk_64);
    SPAMM_IMPORT(cublasDsyrk_64);
    SPAMM_IMPORT(cublasDtrsm_64);
};

const Cublas& blas();

/// Throws MemoryError or DeviceError unless the call succeeded.
void checkBlas(cublasStatus_t status);

using BlasHandle = std::unique_ptr<cublasContext, decltype(&cublasDestroy)>;

/// For the current device.
BlasHandle blasOn(const Stream& stream);

} // namespace spamm::cuda
