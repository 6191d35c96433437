#pragma once

#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/matrix/prepared_product.h"
#include "compute/matrix/settings.h"

namespace spamm::engine {

/// A·B, with the report of the command of that name. Two kept matrices with a threshold get a short one, with no bound.
/// It alone takes complex matrices.
Answer multiply(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress);

/// The same at a threshold, for arrays on a GPU, which that reads and writes in place. Returns the warnings, or none
/// where multiply() must take over, as it must to name what is wrong with the arrays.
std::optional<std::vector<std::string>> multiplyInPlace(const ArrayProduct& product, const Progress& progress);

/// The answer's matrix is the workload.
Answer analyze(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress);

/// Stage 1 alone, for a caller who tries several cuts. The precision stays as it is given.
PreparedProduct prepare(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress);

} // namespace spamm::engine
