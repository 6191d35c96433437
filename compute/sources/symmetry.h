#pragma once

#include "compute/core/progress.h"
#include "compute/sources/matrix_source.h"

namespace spamm {

/// Whether the matrix is square and equals its transpose, apart from rounding in the last digits of fp64. Reads every
/// occupied tile.
bool isSymmetric(const MatrixSource& source, const Progress& progress);

} // namespace spamm
