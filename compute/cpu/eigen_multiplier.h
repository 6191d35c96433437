#pragma once

#include "compute/matrix/baselines.h"

namespace spamm::cpu {

/// Baselines::sparse.
std::unique_ptr<SparseMultiplier> makeEigenMultiplier();

} // namespace spamm::cpu
