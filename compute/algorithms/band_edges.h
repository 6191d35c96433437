#pragma once

#include "compute/algorithms/pencil.h"
#include "compute/algorithms/spectrum.h"

namespace spamm {

/// The highest level among the orbitals that a density matrix occupies, and the lowest among those that it leaves
/// empty. However wrong its orbitals are, the true gap is no narrower (Cauchy's interlacing theorem).
struct BandEdges {
    GapEdges seen;  ///< Each lies within its band. The width is not positive if the bands overlap.
    GapEdges bound; ///< Neither band reaches further into the gap.
};

struct EdgeSearch {
    GapEdges origins;       ///< Each lies further out than its edge.
    double tolerance = 0.0; ///< For each edge, as a share of the gap.
    double narrowest = 0.0; ///< The search ends once the gap is seen to be no wider than this.
};

/// `occupied` is the part of the probes that D keeps, in the orthonormal basis.
BandEdges bandEdgesOf(const DeviceMatrix& density, const Pencil& pencil, const EdgeSearch& search,
                      const Vectors& occupied, const Probes& probes);

} // namespace spamm
