#pragma once

#include "compute/algorithms/probes.h"

namespace spamm {

/// Two energies, or eigenvalues, on either side of the gap.
struct GapEdges {
    double homo = 0.0;
    double lumo = 0.0;

    double width() const { return lumo - homo; }
};

/// What a few Lanczos steps tell of the eigenvalues of a symmetric matrix.
class Spectrum {
public:
    Spectrum(const DeviceMatrix& matrix, const Probes& probes);

    /// No eigenvalue lies beyond these.
    double lowerBound() const { return m_nodes.front() - m_margin; }
    double upperBound() const { return m_nodes.back() + m_margin; }
    double width() const { return upperBound() - lowerBound(); }

    /// Some eigenvalue is no larger than the one, and some no smaller than the other.
    double lowestSeen() const { return m_nodes.front(); }
    double highestSeen() const { return m_nodes.back(); }

    /// An interval that holds the last occupied eigenvalue and the first of the others.
    GapEdges around(Index occupied) const;

private:
    Index m_size;
    std::vector<double> m_nodes;   ///< Of the Gauss quadrature for the density of the eigenvalues, ascending.
    std::vector<double> m_weights; ///< They add up to 1.
    double m_margin = 0.0;
};

} // namespace spamm
