#pragma once

#include "compute/core/index.h"
#include "compute/core/precision.h"
#include "compute/core/tile_size.h"

#include <cstddef>

// What the kernels are told about device memory. Nothing here owns any.
namespace spamm::cuda {

/// A thread block computes a patch of C. Matrices on the device are padded with zeros to whole patches.
inline constexpr int patchEdge = 128;

/// Validity is tracked for blocks of 16×16×16, the smallest tile, so that one kernel serves every tile size.
/// The 16 columns of A and rows of B under a patch are a slice.
inline constexpr int blockEdge = 16;
inline constexpr int blocksPerPatchEdge = patchEdge / blockEdge;

constexpr Shape paddedShape(const Shape& shape)
{
    return {roundUp(shape.m, patchEdge), roundUp(shape.k, patchEdge), roundUp(shape.n, patchEdge)};
}

/// A row-major array, or a part of one, whose element type a Precision gives.
struct MatrixView {
    std::byte* data = nullptr;
    Index rows = 0;
    Index cols = 0;
    Index stride = 0; ///< In elements.

    MatrixView part(const Block& block, Index elementBytes) const
    {
        return {data + (block.row * stride + block.col) * elementBytes, block.rows, block.cols, stride};
    }
};

/// The map of A, and the transposed map of B, so that lanes which take neighbouring l read neighbouring norms.
struct NormsByDepth {
    const double* a = nullptr;
    const double* bTransposed = nullptr;
    Shape tiles;
    TileSize tile = TileSize::T32;
};

/// C = A·B, all padded.
struct Operands {
    MatrixView a;
    MatrixView b;
    MatrixView c;
    Precision precision = Precision::Fp32;
};

struct Activation {
    bool enabled = false;
    double bias = 0.0;

    template <typename T>
    SPAMM_HOST_DEVICE T operator()(T y) const
    {
        // Written so that an overflowed sum stays visible: 0 times infinity is NaN.
        return enabled ? (y < T{0} ? T{0} * y : y) + static_cast<T>(bias) : y;
    }
};

} // namespace spamm::cuda
