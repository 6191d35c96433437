#include "compute/cuda/baselines/cublas_library.h"

#include "compute/core/errors.h"

#include <fmt/format.h>

namespace spamm::cuda {

const Cublas& blas()
{
    static const Cublas library;
    return library;
}

void checkBlas(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_ALLOC_FAILED) {
        check(cudaErrorMemoryAllocation);
    }
    if (status != CUBLAS_STATUS_SUCCESS) {
        throw DeviceError(fmt::format("cuBLAS failed: {}", blas().cublasGetStatusString(status)));
    }
}

BlasHandle blasOn(const Stream& stream)
{
    cublasHandle_t created = nullptr;
    checkBlas(blas().cublasCreate(&created));
    BlasHandle handle(created, blas().cublasDestroy);
    checkBlas(blas().cublasSetStream(created, stream.get()));
    return handle;
}

} // namespace spamm::cuda
