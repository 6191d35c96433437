#pragma once

#include "compute/solvers/spectrum/spectrum.h"

namespace spamm {

/// H·c = ε·M·c, in the nearly orthonormal basis of the purification, but without its errors.
struct ExactHamiltonian {
    Operator times;
    Operator timesMetric;
};

/// The HOMO and the LUMO, each to within the doubt.
struct Frontier {
    GapEdges edges;
    double doubt = 0.0;
    bool isSample = false; ///< There are too many unsettled orbitals, so all that is known is how far they spread.

    double widestGap() const { return edges.width() + 2 * doubt; }
    bool showsGap() const { return edges.width() > 4 * doubt; }
};

/// An eigenvalue of X counts as settled once it is this close to 0 or 1.
inline constexpr double settledDistance = 0.02;

/// Diagonalises H among the few orbitals that a purification has not yet settled. So a narrow gap, or its lack, is
/// known long before the steps resolve it. All settled orbitals lie outside `unsettled`. Returns none unless the HOMO
/// and the LUMO are among the others.
std::optional<Frontier> frontierOf(const DeviceResult& x, Index occupied, const ExactHamiltonian& h,
                                   const GapEdges& unsettled, const Probes& probes);

} // namespace spamm
