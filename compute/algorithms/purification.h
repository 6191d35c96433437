#pragma once

#include "compute/algorithms/spectrum.h"
#include "compute/algorithms/stepper.h"

namespace spamm {

struct Projector {
    enum class End {
        Converged,
        Diverged,   ///< Through the errors of its steps.
        Unresolved, ///< Even after all the steps that a gap within the precision can take.
    };

    End end = End::Converged;
    Product x;
    GapEdges gap; ///< Estimates. The width is not positive if orbitals have changed sides.
};

struct Hamiltonian {
    std::shared_ptr<const DeviceMatrix> matrix; ///< Let go of at the start, since its memory is needed for X.
    Operator times;
};

/// SP2 with scaling and folding: the projector on the lowest eigenvectors of H. `outer` holds the edges of the gap; the
/// closer it is to them, the fewer steps it takes.
Projector purify(Stepper& stepper, Hamiltonian h, const Spectrum& spectrum, Index occupied, const GapEdges& outer);

} // namespace spamm
