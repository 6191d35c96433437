#pragma once

#include "compute/solvers/temperature/levels.h"

namespace spamm {

/// Where the occupied orbitals end.
struct FermiLevel {
    double potential = 0.0;      ///< To within a few kT.
    std::optional<GapEdges> gap; ///< Where all orbitals have settled at 0 or 1 first,
    Index occupied = 0;          ///< and so many at 1.
};

/// Runs SP2 with coarse thresholds until it resolves kT or has settled. Those suit a resolution of no less than
/// `coarsest`, as a share of the spectrum.
FermiLevel scout(Stepper& stepper, const Levels& levels, const Filling& filling, double coarsest);

} // namespace spamm
