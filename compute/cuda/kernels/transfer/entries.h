#pragma once

#include "compute/cuda/kernels/split/evenness.h"
#include "compute/cuda/kernels/views.h"
#include "compute/sources/convolution/conv_geometry.h"
#include "compute/sources/generators/generator_formula.h"

#include <cuda_runtime_api.h>

// Kernels that make, round and copy the entries of A and B.
namespace spamm::cuda {

/// Where a quarter lies in its matrix, counted in quarters.
struct QuarterPlace {
    int row = 0;
    int col = 0;
};

/// Some quarters of a matrix as doubles, one after the other, with zeros beyond its edges.
struct QuarterBatch {
    Index rows = 0; ///< Of the matrix.
    Index cols = 0;
    const QuarterPlace* places = nullptr;
    Index count = 0;
    double* entries = nullptr;
};

struct EntryStatistics {
    double largest = 0.0;
    unsigned long long flushed = 0;
    UnevenTiles uneven;
};

/// `profile` is GeneratedSource::profile(), on the device.
void launchGenerate(const double* profile, const Scatter& scatter, const QuarterBatch& batch, cudaStream_t stream);

/// Pads the NCHW tensor and lays out its windows in one pass.
void launchIm2col(const double* input, const ConvGeometry& geometry, const QuarterBatch& batch, cudaStream_t stream);

/// Rounds a batch into as many slots, and adds to the statistics.
void launchRound(const QuarterBatch& batch, Precision precision, std::byte* slots, EntryStatistics* statistics,
                 cudaStream_t stream);

/// Copies the stored quarters into a row-major array of whole patches.
void launchExpand(const MatrixView& matrix, Precision precision, std::byte* dense, Index stride, cudaStream_t stream);

/// The virtual architecture, such as 80, of the code that the current device runs. Throws if the build has none for it.
int kernelArchitecture();

} // namespace spamm::cuda
