#pragma once

#include "compute/cuda/kernels/views.h"
#include "compute/matrix/generator_formula.h"
#include "compute/matrix/conv_geometry.h"

#include <cuda_runtime_api.h>

// Kernels that make and round the entries of A and B. A panel is a block of a matrix, as doubles with no gaps.
namespace spamm::cuda {

struct EntryStatistics {
    double largest = 0.0;
    unsigned long long flushed = 0;
    double concentration = 0.0;
};

/// `profile` is GeneratedSource::profile(), on the device.
void launchGenerate(const double* profile, const Scatter& scatter, const Block& block, double* panel,
                    cudaStream_t stream);

/// Pads the NCHW tensor and lays out its windows in one pass.
void launchIm2col(const double* input, const ConvGeometry& geometry, const Block& block, double* panel,
                  cudaStream_t stream);

/// Rounds a panel into the corner of `target`, fills the rest of that with zeros, and adds to the statistics.
void launchRound(const double* panel, Index rows, Index cols, Precision precision, const MatrixView& target,
                 EntryStatistics* statistics, cudaStream_t stream);

/// The virtual architecture, such as 80, of the code that the current device runs. Throws if the build has none for it.
int kernelArchitecture();

} // namespace spamm::cuda
