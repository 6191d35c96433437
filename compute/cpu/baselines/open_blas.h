#pragma once

#include "compute/cpu/tile_matrix.h"
#include "compute/device/baselines.h"

#include <string>

namespace spamm::cpu {

/// Flags a kernel on narrower vectors than ours. OpenBLAS takes one on a processor that is newer than itself, or when
/// OPENBLAS_CORETYPE says so.
std::string describeKernel(std::string_view kernel, std::string_view ourInstructionSet);

/// Baselines::dense, on OpenBLAS's own threads.
std::unique_ptr<DenseProduct> makeOpenBlasProduct(const TileMatrix& a, const TileMatrix& b, const Progress& progress);

/// Baselines::denseSquare, likewise.
std::unique_ptr<DenseProduct> makeOpenBlasSquare(const TileMatrix& a, const Progress& progress);

} // namespace spamm::cpu
