#pragma once

#include "compute/solvers/iteration.h"

namespace spamm {

/// The eigensolver cannot show that its result meets the aim. An iteration still may, or can tell the true cause.
class BeyondEigensolver : public InputError {
public:
    using InputError::InputError;
};

/// As densityMatrix(), for an aim that is an error.
IterationOutcome densityByDiagonalisation(const Device& device, const Orbitals& orbitals, const Aim& aim,
                                          const Progress& progress);

} // namespace spamm
