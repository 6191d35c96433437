#include "compute/cuda/kernel_choice.h"

#include "compute/cuda/kernels/hopper/product.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace spamm::cuda {
namespace {

/// No entry, and no sum, may overflow once scaled.
bool hasRoomToSplit(const PatchMatrix& left, const PatchMatrix& right)
{
    const double a = left.largestEntry * hopper::splitScale;
    const double b = right.largestEntry * hopper::splitScale;
    return std::max({a, b, a * b * static_cast<double>(left.layout().cols)}) < std::numeric_limits<float>::max() / 2;
}

/// Whether tests find the split product's error within twice SGEMM's in every tile. Its sums round less often than
/// SGEMM's but more coarsely, which pays only where SGEMM rounds often.
bool splitStaysNearSgemm(const PatchMatrix& a, const PatchMatrix& b, Index rowsElsewhere)
{
    // Where a few rows, columns or entries outweigh the rest of a tile, a few roundings make up all its error.
    constexpr double mostConcentration = 1.0 / 7;
    constexpr Index leastDepth = 128;
    // Where the result is small, or small for the length of its sums, cuBLAS cuts each sum into many short ones.
    constexpr Index leastSide = 1024;

    const Index k = a.layout().cols;
    const Index side = std::max(k, leastSide);
    return std::max(a.concentration.value_or(1.0), b.concentration.value_or(1.0)) <= mostConcentration &&
           k >= leastDepth && (a.layout().rows + rowsElsewhere) * b.layout().cols / side >= side;
}

} // namespace

ProductKernel chooseProductKernel(const PatchMatrix& a, const PatchMatrix& b, Index rowsElsewhere,
                                  const Capabilities& capabilities)
{
    const Precision precision = a.layout().precision;
    const bool forceSplit = capabilities.allowed == CudaKernels::AlwaysSplit;
    const bool hopper = capabilities.hopper && (capabilities.allowed == CudaKernels::Fastest || forceSplit);
    const ProductKernel portable = hasTensorCores(precision, capabilities) ? ProductKernel::Mma : ProductKernel::Plain;
    switch (precision) {
    case Precision::Fp64: return hopper ? ProductKernel::HopperFp64 : portable;
    case Precision::Tf32: return hopper ? ProductKernel::HopperTf32 : portable;
    case Precision::Fp16:
    case Precision::Bf16: return hopper ? ProductKernel::HopperHalf : portable;
    case Precision::Fp32: break;
    }
    if (!hopper) {
        return ProductKernel::Plain;
    }
    const bool split = hasRoomToSplit(a, b) && (forceSplit || splitStaysNearSgemm(a, b, rowsElsewhere));
    return split ? ProductKernel::HopperSplit : ProductKernel::HopperFp64;
}

bool hasTensorCores(Precision precision, const Capabilities& capabilities)
{
    return capabilities.allowed != CudaKernels::Plain &&
           (precision == Precision::Fp16 || capabilities.architecture >= 80);
}

JobLayout jobLayoutOf(ProductKernel kernel)
{
    switch (kernel) {
    case ProductKernel::HopperHalf: return HalfJobs::layout;
    case ProductKernel::HopperTf32: return Tf32Jobs::layout;
    case ProductKernel::HopperSplit: return SplitJobs::layout;
    case ProductKernel::HopperFp64: return Fp64Jobs::layout;
    case ProductKernel::Plain:
    case ProductKernel::Mma: break;
    }
    return PortableJobs::layout;
}

std::string arithmeticOf(ProductKernel kernel, Precision precision)
{
    const std::string_view sums = precision == Precision::Fp64 ? "fp64" : "fp32";
    switch (kernel) {
    case ProductKernel::HopperSplit: return "fp32 as six bf16 products on tensor cores (wgmma), fp32 sums";
    case ProductKernel::HopperHalf:
    case ProductKernel::HopperTf32: return fmt::format("{} tensor cores (wgmma), fp32 sums", nameOf(precision));
    case ProductKernel::HopperFp64:
        if (precision == Precision::Fp32) {
            return "fp32 on fp64 tensor cores (mma.sync), fp64 sums rounded once";
        }
        [[fallthrough]];
    case ProductKernel::Mma: return fmt::format("{} tensor cores (mma.sync), {} sums", nameOf(precision), sums);
    case ProductKernel::Plain: break;
    }
    return fmt::format("{} fused multiply-add", sums);
}

} // namespace spamm::cuda
