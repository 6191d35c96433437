#include "compute/cuda/kernels/hopper/tensor_map.h"

#include "compute/core/errors.h"
#include "compute/cuda/runtime/runtime.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace spamm::cuda::hopper {
namespace {

/// Looked up at run time, since linking the driver would keep the program from starting where there is none.
auto findEncoder()
{
    void* function = nullptr;
    check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault));
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
}

CUtensorMapDataType dataTypeOf(Precision precision)
{
    switch (precision) {
    case Precision::Mixed:
    case Precision::Fp64: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
    case Precision::Fp16: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    case Precision::Bf16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
    case Precision::Tf32: return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
    case Precision::Fp32: break;
    }
    return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
}

} // namespace

TensorMap tensorMap(const MatrixView& matrix, Precision precision, int boxRows, int boxCols)
{
    static const auto encode = findEncoder();
    const ArrayShape& array = matrix.array;
    const Index rows = array.isBorrowed() ? array.rows : std::max<Index>(matrix.slots, 1) * quarterEdge;
    const std::array sizes{static_cast<cuuint64_t>(array.cols), static_cast<cuuint64_t>(rows)};
    const auto rowBytes = static_cast<cuuint64_t>(array.pitch * inputBytes(precision));
    const std::array box{static_cast<cuuint32_t>(boxCols), static_cast<cuuint32_t>(boxRows)};
    const std::array<cuuint32_t, 2> elementSteps{1, 1};
    const bool swizzled = boxCols * inputBytes(precision) == 128;

    CUtensorMap map{};
    const CUresult status =
        encode(&map, dataTypeOf(precision), 2, matrix.entries, sizes.data(), &rowBytes, box.data(), elementSteps.data(),
               CU_TENSOR_MAP_INTERLEAVE_NONE, swizzled ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_NONE,
               CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (status != CUDA_SUCCESS) {
        throw DeviceError(fmt::format("the driver refused to describe a {}×{} matrix to the copy engine (error {})",
                                      matrix.rows, matrix.cols, static_cast<int>(status)));
    }
    return {map, array};
}

} // namespace spamm::cuda::hopper
