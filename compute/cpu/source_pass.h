#pragma once

#include "compute/core/progress.h"
#include "compute/cpu/input_matrix.h"
#include "compute/matrix/problem.h"

namespace spamm::cpu {

/// Device::normMap.
NormMap normMapOf(const MatrixSource& source, TileSize tile, Precision precision, const Progress& progress);

/// The same norms, from a matrix that is already rounded and in memory.
template <typename Real>
Grid<double> normsOf(const InputMatrix<Real>& matrix, TileSize tile, const Progress& progress);

/// The rounded entries, with zeros in the padding.
template <typename Real>
InputMatrix<Real> loadRounded(const MatrixSource& source, Precision precision, const Progress& progress);

} // namespace spamm::cpu
