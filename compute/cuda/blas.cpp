#include "compute/cuda/blas.h"

#include "compute/core/errors.h"

#include <cublas_v2.h>
#include <fmt/core.h>

namespace spamm::cuda {
namespace {

void checkBlas(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_ALLOC_FAILED) {
        check(cudaErrorMemoryAllocation);
    }
    if (status != CUBLAS_STATUS_SUCCESS) {
        throw DeviceError(fmt::format("cuBLAS failed: {}", cublasGetStatusString(status)));
    }
}

struct Types {
    cudaDataType input;
    cudaDataType result;
    cublasComputeType_t compute;
};

Types typesOf(Precision precision)
{
    switch (precision) {
    case Precision::Fp64: return {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F};
    case Precision::Fp16: return {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
    case Precision::Bf16: return {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F};
    case Precision::Tf32: return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32};
    case Precision::Fp32: break;
    }
    return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
}

} // namespace

void Blas::Destroy::operator()(cublasContext* handle) const
{
    cublasDestroy(handle);
}

Blas::Blas(const Stream& stream)
{
    cublasHandle_t handle = nullptr;
    checkBlas(cublasCreate(&handle));
    m_handle.reset(handle);
    checkBlas(cublasSetStream(handle, stream.get()));
}

void Blas::multiply(const Operands& operands, const Shape& shape, Into into) const
{
    const Types types = typesOf(operands.precision);
    const auto multiplyWith = [&](auto alpha) {
        const decltype(alpha) beta = into == Into::Add ? 1 : 0;
        // cuBLAS is column-major, and so sees Cᵀ = Bᵀ·Aᵀ.
        checkBlas(cublasGemmEx_64(m_handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, shape.n, shape.m, shape.k, &alpha,
                                  operands.b.data, types.input, operands.b.stride, operands.a.data, types.input,
                                  operands.a.stride, &beta, operands.c.data, types.result, operands.c.stride,
                                  types.compute, CUBLAS_GEMM_DEFAULT));
    };
    if (operands.precision == Precision::Fp64) {
        multiplyWith(1.0);
    } else {
        multiplyWith(1.0F);
    }
}

} // namespace spamm::cuda
