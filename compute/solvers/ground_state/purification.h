#pragma once

#include "compute/solvers/spectrum/frontier.h"
#include "compute/solvers/stepper.h"

namespace spamm {

struct Projector {
    enum class End {
        Converged,
        NarrowGap,  ///< Far narrower than the thresholds allow for.
        Diverged,   ///< Through the errors of its steps.
        Unresolved, ///< Even after all the steps that a gap within the precision can take.
    };

    End end = End::Converged;
    DeviceResult x = {};
    Frontier frontier = {}; ///< Of a narrow gap.
};

struct Hamiltonian {
    std::shared_ptr<const DeviceMatrix> matrix; ///< Let go of at the start, since its memory is needed for X.
    ExactHamiltonian exact;
};

struct Occupation {
    Index occupied = 0;
    GapEdges outer;          ///< It holds the edges of the gap. The closer it is to them, the fewer steps it takes.
    double mostWeight = 1.0; ///< For the thresholds of the late steps, whose errors count least.
    double slack = 1.0;      ///< The early steps take the gap to be so many times wider than `outer`.

    /// Asked about the frontier of a purification that takes far longer than the outer edges lead to expect.
    std::function<bool(const Frontier&)> isWorthStopping;
};

/// SP2 with scaling and folding: the projector on the lowest eigenvectors of H.
Projector purify(Stepper& stepper, Hamiltonian h, const Spectrum& spectrum, const Occupation& occupation);

} // namespace spamm
