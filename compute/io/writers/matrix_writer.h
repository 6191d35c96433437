#pragma once

#include "compute/core/progress.h"
#include "compute/sources/matrix_source.h"

#include <filesystem>
#include <optional>

namespace spamm {

enum class MatrixFormat { Npy, Npz, MatrixMarket, Csv };

/// By the extension: .npz; or .npy, .mtx or .mm, or .csv, which that of a compression may follow.
std::optional<MatrixFormat> matrixFormatOf(const std::filesystem::path& path);

/// As above, but throws InputError, listing the extensions, for any other.
MatrixFormat requireMatrixFormat(const std::filesystem::path& path);

/// Streams the matrix through an OutputFile, without loss. An .npz holds the non-zero entries of any
/// source as SciPy's CSR, and Matrix Market keeps a sparse source sparse. CSV is for real matrices.
void writeMatrix(const std::filesystem::path& path, const MatrixSource& matrix, const Progress& progress);

} // namespace spamm
