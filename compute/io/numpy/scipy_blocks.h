#pragma once

#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"
#include "compute/io/numpy/npy_elements.h"
#include "compute/io/read_options.h"

#include <filesystem>

// The formats of scipy.sparse.save_npz that store dense pieces. The rows that these give are yet to be tidied.
namespace spamm {

/// What is to be read of which file.
struct ScipyArchive {
    std::filesystem::path path;
    Index rows = 0;
    Index cols = 0;
    ComplexAs complexAs = ComplexAs::RealPart;
    RowPart part;
};

/// Blocks in compressed rows.
SparseGrid<double> readScipyBsr(const ScipyArchive& archive, const Progress& progress);

/// Diagonals.
SparseGrid<double> readScipyDia(const ScipyArchive& archive, const Progress& progress);

} // namespace spamm
