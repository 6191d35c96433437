#pragma once

#include "compute/core/index.h"
#include "compute/core/precision.h"

namespace spamm {

/// A dense array that a caller owns on a GPU. Entry (row, col) is element row * rowStride + col * colStride from
/// `first`. A stride may be zero or negative.
struct GpuArray {
    void* first = nullptr;
    Precision type = Precision::Fp32; ///< Of the elements.
    Index rows = 0;
    Index cols = 0;
    Index rowStride = 0;
    Index colStride = 0;
    int gpu = 0;

    /// The caller's cudaStream_t, in whose order the array is read or written. It may stand for the stream of a thread,
    /// so a function that takes an array is called on the caller's own thread.
    void* stream = nullptr;

    bool operator==(const GpuArray&) const = default;
};

/// Compressed rows that a caller owns on a GPU, with the columns of each row ascending.
struct GpuCsr {
    Index rows = 0;
    Index cols = 0;
    Index* starts = nullptr;
    std::int32_t* columns = nullptr;
    void* values = nullptr;
    Precision type = Precision::Fp64; ///< Of the values: fp32 or fp64.
    int gpu = 0;
    void* stream = nullptr; ///< As in GpuArray.
};

} // namespace spamm
