#pragma once

#include "compute/device/baselines.h"

namespace spamm::cpu {

/// Baselines::sparse.
std::unique_ptr<SparseMultiplier> makeEigenMultiplier();

} // namespace spamm::cpu
