#pragma once

#include "compute/cuda/kernel_choice.h"

namespace spamm::cuda {

/// Device::load.
std::unique_ptr<Multiplier> loadMultiplier(const Problem& problem, const NormMaps& maps, int device,
                                           const Capabilities& capabilities, const Progress& progress);

} // namespace spamm::cuda
