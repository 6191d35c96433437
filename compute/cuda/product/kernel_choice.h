#pragma once

#include "compute/cuda/cuda_device.h"
#include "compute/cuda/kernels/schedule/schedule.h"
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
    HopperCorrectedSplit, ///< Then fp64 sums for the tiles of C in which uneven tiles matter.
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

/// How many uneven tiles each of A and B may have inside, so that correcting a split product is quicker than not
/// splitting.
Index fewUnevenTiles(const MatrixLayout& a, const MatrixLayout& b);

/// A product, whose tiles are not counted, is taken to be uneven.
Evenness evennessOf(const PatchMatrix& a, const PatchMatrix& b);

ProductKernel chooseProductKernel(const PatchMatrix& a, const PatchMatrix& b, const Capabilities& capabilities);

/// Whether every kernel that may be chosen for a result of this size reads and writes a caller's arrays where they lie.
bool takesBorrowedArrays(Index rows, Index cols, const Capabilities& capabilities);

/// Whether the portable kernels use tensor cores for values of this precision.
bool hasTensorCores(Precision precision, const Capabilities& capabilities);

JobLayout jobLayoutOf(ProductKernel kernel);

std::string arithmeticOf(ProductKernel kernel, Precision precision);

} // namespace spamm::cuda
