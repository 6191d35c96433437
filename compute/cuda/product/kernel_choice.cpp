#include "compute/cuda/product/kernel_choice.h"

#include "compute/cuda/kernels/hopper/product.h"
#include "compute/cuda/kernels/transfer/entries.h"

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

/// Whether tests find the split product's error within twice SGEMM's for even tiles. Its sums round less often than
/// SGEMM's but more coarsely, which pays only where SGEMM rounds often.
bool hasShapeToSplit(const PatchMatrix& a, const PatchMatrix& b)
{
    constexpr Index leastDepth = 128;
    // Where the result is small, or small for the length of its sums, cuBLAS cuts each sum into many short ones.
    constexpr Index leastSide = 1024;

    const Index k = a.layout().cols;
    const Index side = std::max(k, leastSide);
    return k >= leastDepth && a.layout().rows * b.layout().cols / side >= side;
}

std::optional<ProductKernel> splitKernelFor(const PatchMatrix& a, const PatchMatrix& b, CudaKernels allowed)
{
    if (a.layout().precision != Precision::Fp32 || !hasRoomToSplit(a, b)) {
        return std::nullopt;
    }
    if (allowed == CudaKernels::AlwaysSplit || allowed == CudaKernels::AlwaysCorrect) {
        return allowed == CudaKernels::AlwaysSplit ? ProductKernel::HopperSplit : ProductKernel::HopperCorrectedSplit;
    }
    const Evenness evenness = evennessOf(a, b);
    if (evenness == Evenness::Little || !hasShapeToSplit(a, b)) {
        return std::nullopt;
    }
    return evenness == Evenness::Throughout ? ProductKernel::HopperSplit : ProductKernel::HopperCorrectedSplit;
}

/// With so few patches, most multiprocessors would have none.
bool isSmall(Index rows, Index cols)
{
    constexpr Index mostPatches = 64;
    return ceilDiv(rows, patchEdge) * ceilDiv(cols, patchEdge) <= mostPatches;
}

ProductKernel portableKernelFor(Precision precision, const Capabilities& capabilities)
{
    if (precision == Precision::Fp32 || !hasTensorCores(precision, capabilities)) {
        return ProductKernel::Plain;
    }
    if (precision == Precision::Fp64) {
        return ProductKernel::Mma;
    }
    return precision == Precision::Tf32 ? ProductKernel::WideTf32 : ProductKernel::WideHalf;
}

} // namespace

Capabilities capabilitiesOf(int gpu, CudaKernels allowed)
{
    const int architecture = kernelArchitecture();
    return {allowed, architecture, architecture == 90 && deviceAttribute(cudaDevAttrComputeCapabilityMajor, gpu) == 9};
}

Index fewUnevenTiles(const MatrixLayout& a, const MatrixLayout& b)
{
    // A second pass over a quarter of C then takes less than splitting has saved.
    return tilesAlong(std::min(a.rows, b.cols), a.tile) / 8;
}

Evenness evennessOf(const PatchMatrix& a, const PatchMatrix& b)
{
    return a.uneven && b.uneven ? evennessOf(*a.uneven, *b.uneven, fewUnevenTiles(a.shape, b.shape)) : Evenness::Little;
}

ProductKernel chooseProductKernel(const PatchMatrix& a, const PatchMatrix& b, const Capabilities& capabilities)
{
    const Precision precision = a.layout().precision;
    const CudaKernels allowed = capabilities.allowed;
    if (!capabilities.hopper || allowed == CudaKernels::Portable || allowed == CudaKernels::Plain) {
        return portableKernelFor(precision, capabilities);
    }
    if (const std::optional<ProductKernel> split = splitKernelFor(a, b, allowed)) {
        return *split;
    }
    if (allowed == CudaKernels::Fastest && isSmall(a.layout().rows, b.layout().cols)) {
        return ProductKernel::HopperSmall;
    }
    if (precision == Precision::Fp32 || precision == Precision::Fp64) {
        return ProductKernel::HopperFp64;
    }
    return precision == Precision::Tf32 ? ProductKernel::HopperTf32 : ProductKernel::HopperHalf;
}

bool takesBorrowedArrays(Index rows, Index cols, const Capabilities& capabilities)
{
    return capabilities.hopper && capabilities.allowed == CudaKernels::Fastest && !isSmall(rows, cols);
}

bool hasTensorCores(Precision precision, const Capabilities& capabilities)
{
    return capabilities.allowed != CudaKernels::Plain &&
           (precision == Precision::Fp16 || capabilities.architecture >= 80);
}

JobLayout jobLayoutOf(ProductKernel kernel)
{
    switch (kernel) {
    case ProductKernel::WideHalf:
    case ProductKernel::HopperHalf: return HalfJobs::layout;
    case ProductKernel::WideTf32:
    case ProductKernel::HopperTf32: return Tf32Jobs::layout;
    case ProductKernel::HopperCorrectedSplit:
    case ProductKernel::HopperSplit: return SplitJobs::layout;
    case ProductKernel::HopperFp64: return Fp64Jobs::layout;
    case ProductKernel::HopperSmall:
    case ProductKernel::Plain:
    case ProductKernel::Mma: break;
    }
    return PortableJobs::layout;
}

std::string arithmeticOf(ProductKernel kernel, Precision precision)
{
    const std::string_view sums = precision == Precision::Fp64 ? "fp64" : "fp32";
    constexpr const char* split = "fp32 as six bf16 products on tensor cores (wgmma), fp32 sums";
    switch (kernel) {
    case ProductKernel::HopperSplit: return split;
    case ProductKernel::HopperCorrectedSplit: return fmt::format("{}; fp64 sums where tiles are uneven", split);
    case ProductKernel::HopperHalf:
    case ProductKernel::HopperTf32: return fmt::format("{} tensor cores (wgmma), fp32 sums", nameOf(precision));
    case ProductKernel::HopperSmall:
    case ProductKernel::HopperFp64:
        if (precision == Precision::Fp32) {
            return "fp32 on fp64 tensor cores (mma.sync), fp64 sums rounded once";
        }
        [[fallthrough]];
    case ProductKernel::WideHalf:
    case ProductKernel::WideTf32:
    case ProductKernel::Mma: return fmt::format("{} tensor cores (mma.sync), {} sums", nameOf(precision), sums);
    case ProductKernel::Plain: break;
    }
    return fmt::format("{} fused multiply-add", sums);
}

} // namespace spamm::cuda
