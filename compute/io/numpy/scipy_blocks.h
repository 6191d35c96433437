#pragma once

#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"
#include "compute/io/numpy/npy_elements.h"

#include <filesystem>

// The formats of scipy.sparse.save_npz that store dense pieces. The rows that these give are yet to be tidied.
namespace spamm {

/// Blocks in compressed rows.
SparseGrid<double> readScipyBsr(const std::filesystem::path& archive, Index rows, Index cols, ComplexAs part,
                                const Progress& progress);

/// Diagonals.
SparseGrid<double> readScipyDia(const std::filesystem::path& archive, Index rows, Index cols, ComplexAs part,
                                const Progress& progress);

} // namespace spamm
