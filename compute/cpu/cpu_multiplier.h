#pragma once

#include "compute/backend.h"

namespace spamm::cpu {

/// Backend::load. Inputs of 16 bits are held as floats, since that is how the processor multiplies them.
std::unique_ptr<Multiplier> makeMultiplier(const Problem& problem, const NormMaps& maps, const Progress& progress);

} // namespace spamm::cpu
