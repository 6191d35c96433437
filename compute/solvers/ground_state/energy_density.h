#pragma once

#include "compute/solvers/experience.h"

namespace spamm {

/// Gives a ground state its W = D·F·D, and returns a bound on the relative error of that. Where the error of D
/// alone puts that bound above the goal, it takes no product and gives no W.
double addEnergyDensity(FoundDensity& found, const DensityJob& job, double goal);

} // namespace spamm
