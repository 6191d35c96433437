#pragma once

#include "compute/cuda/cuda_device.h"
#include "compute/cuda/kernels/schedule.h"
#include "compute/cuda/patch_matrix.h"

#include <string>

namespace spamm::cuda {

enum class ProductKernel {
    Plain,
    Mma,
    WideHalf,
    WideTf32,
    HopperSmall,
    HopperHalf,
    HopperTf32,
    HopperSplit,
    HopperFp64
};

/// What a device can run, and what the options allow.
struct Capabilities {
    CudaKernels allowed = CudaKernels::Fastest;
    int architecture = 0; ///< Of the portable kernels' code, such as 80.
    bool hopper = false;  ///< The device is one, and the build has code for it.
};

/// For the current GPU.
Capabilities capabilitiesOf(int gpu, CudaKernels allowed);

/// Where a few rows, columns or entries outweigh the rest of a tile, a few roundings make up all its error.
inline constexpr double mostSplitConcentration = 1.0 / 7;

ProductKernel chooseProductKernel(const PatchMatrix& a, const PatchMatrix& b, Index rowsElsewhere,
                                  const Capabilities& capabilities);

/// Whether every kernel that may be chosen for a result of this size reads and writes a caller's arrays where they lie.
bool takesBorrowedArrays(Index rows, Index cols, const Capabilities& capabilities);

/// Whether the portable kernels use tensor cores for values of this precision.
bool hasTensorCores(Precision precision, const Capabilities& capabilities);

JobLayout jobLayoutOf(ProductKernel kernel);

std::string arithmeticOf(ProductKernel kernel, Precision precision);

} // namespace spamm::cuda
