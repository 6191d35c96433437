#pragma once

#include "compute/matrix/matrix.h"

namespace spamm::engine {

/// The real part of the diagonal of D·S, with no overlap for the identity. Throws InputError unless it adds up to
/// a given `trace`, as when D lacks places of S.
std::vector<double> populationsOf(const Matrix& density, const std::optional<Matrix>& overlap,
                                  std::optional<double> trace, double relativeError, const Progress& progress);

} // namespace spamm::engine
