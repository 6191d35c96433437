#pragma once

#include "compute/cuda/arrays/gpu_array.h"
#include "compute/cuda/kernels/mixed/views.h"
#include "compute/cuda/kernels/transfer/entries.h"
#include "compute/device/magnitudes.h"

// Kernels that read a matrix entry by entry, in whatever form it lies on the GPU.
namespace spamm::cuda {

struct Readable {
    enum class Form { Quarters, Mixed, Dense, Csr };

    Form form = Form::Quarters;
    Index rows = 0;
    Index cols = 0;
    Precision type = Precision::Fp64; ///< Of the entries.

    // That of its form.
    MatrixView quarters = {};
    mixed::Rows mixed = {};
    GpuArray dense = {};
    GpuCsr csr = {};

    /// If given, entry (r, c) is read from (placeOf[r], placeOf[c]). The kernels that go along rows take none.
    const std::int32_t* placeOf = nullptr;
};

void launchReadQuarters(const Readable& matrix, const QuarterBatch& batch, cudaStream_t stream);

/// Fills an array in fp32 or fp64 with the entries from (row, col) on.
void launchReadBlock(const Readable& matrix, Index row, Index col, const GpuArray& to, cudaStream_t stream);

/// Fills in the values of some rows, at the columns that they have.
void launchReadAtColumns(const Readable& matrix, const Interval& rows, const GpuCsr& to, cudaStream_t stream);

/// For each row, the entries that are neither zero nor of a magnitude below `least`.
void launchCountNonzeros(const Readable& matrix, double least, Index* counts, cudaStream_t stream);

/// Fills in their columns and values, for some rows.
void launchListNonzeros(const Readable& matrix, double least, const Interval& rows, const GpuCsr& to,
                        cudaStream_t stream);

/// Adds the non-zero entries to the counts of their bins.
void launchCountMagnitudes(const Readable& matrix, const MagnitudeBins& bins, unsigned long long* counts,
                           cudaStream_t stream);

} // namespace spamm::cuda
