#pragma once

#include "compute/solvers/spectrum/spectrum.h"

namespace spamm {

/// H and its projector X in the orthonormal basis, without their small tiles. The many steps of Lanczos are cheap on
/// these, and it is measured apart how far they are from F, S and D.
struct Sketch {
    const DeviceMatrix* hamiltonian = nullptr;
    const DeviceMatrix* projector = nullptr;
    EnergyScale scale;

    /// By H − energy·I, in the units of F.
    Vectors timesShifted(Halves energy, const Vectors& vectors) const;
};

/// The highest level among the orbitals that X occupies, and the lowest among those that it leaves empty. However wrong
/// its orbitals are, the true gap is no narrower (Cauchy's interlacing theorem).
struct BandEdges {
    GapEdges seen;  ///< Each lies within its band. The width is not positive if the bands overlap.
    GapEdges bound; ///< Neither band reaches further into the gap.
};

struct EdgeSearch {
    GapEdges origins;       ///< Each lies further out than its edge.
    double tolerance = 0.0; ///< For each edge, as a share of the gap.
    double blur = 0.0;      ///< What other doubts take of that. At most half of it counts.
    double narrowest = 0.0; ///< The search ends once the gap is seen to be no wider than this.
};

BandEdges bandEdgesOf(const Sketch& sketch, const EdgeSearch& search, const Probes& probes);

} // namespace spamm
