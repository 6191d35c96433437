#pragma once

#include "compute/solvers/experience.h"

namespace spamm {

/// For a temperature above zero, or a given potential. Where the potential lies in a gap that the temperature does not
/// bridge, it is the ground state, which then comes without its energy density.
FoundDensity thermalState(const DensityJob& job, const Filling& filling, bool wantsEnergyDensity);

} // namespace spamm
