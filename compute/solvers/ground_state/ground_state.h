#pragma once

#include "compute/solvers/experience.h"

namespace spamm {

/// The D with D·S·D = D that spans the lowest orbitals, of which at least one is occupied.
FoundDensity groundState(const DensityJob& job, Index occupied);

/// For none.
FoundDensity emptyState(const DensityJob& job);

/// Throws the InputError for a HOMO and a LUMO that both lie at this energy.
[[noreturn]] void refuseAsDegenerate(std::string_view nameOfFock, Index occupied, double energy);

} // namespace spamm
