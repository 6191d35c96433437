#pragma once

#include "compute/matrix/device.h"

namespace spamm::cpu {

/// Device::load.
std::unique_ptr<Multiplier> makeMultiplier(const Problem& problem, const NormMaps& maps, const Progress& progress);

} // namespace spamm::cpu
