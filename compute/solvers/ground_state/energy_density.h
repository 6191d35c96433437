#pragma once

#include "compute/solvers/experience.h"

namespace spamm {

/// Gives a ground state its W = D·F·D, and returns a bound on the relative error of that.
double addEnergyDensity(FoundDensity& found, const DensityJob& job);

} // namespace spamm
