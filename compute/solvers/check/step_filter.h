#pragma once

#include "compute/solvers/spectrum/spectrum.h"

namespace spamm {

/// All energies lie between the bounds, and none within the gap.
struct Bands {
    double lowerBound = 0.0;
    GapEdges gap;
    double upperBound = 0.0;
};

/// A rough step f in the energy, as a Chebyshev series: it is larger at every occupied energy than at every other.
class StepFilter {
public:
    /// Below this degree, the rise over the gap grows in proportion to the degree. Above it, the ripple falls by a
    /// factor of e for each multiple.
    static double resolvingDegree(const Bands& bands);

    StepFilter(const Bands& bands, Index degree);

    /// The range of f(occupied) − f(other).
    double leastRise() const { return m_leastRise; }
    double mostRise() const { return m_mostRise; }

    /// The operator's eigenvalues are the energies less the middle of the gap.
    Vectors of(const Operator& shifted, const Vectors& vectors) const;

private:
    double at(double angle) const;

    double m_centre; ///< From the middle of the gap.
    double m_radius;
    std::vector<double> m_coefficients; ///< From degree 1 up. A constant would cancel.
    double m_leastRise = 0.0;
    double m_mostRise = 0.0;
};

} // namespace spamm
