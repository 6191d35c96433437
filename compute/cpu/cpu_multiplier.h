#pragma once

#include "compute/backend.h"

namespace spamm::cpu {

/// Backend::load.
std::unique_ptr<Multiplier> makeMultiplier(const Problem& problem, const NormMaps& maps, const Progress& progress);

} // namespace spamm::cpu
