#pragma once

#include "compute/solvers/spectrum/lanczos.h"

namespace spamm {

/// Two energies, or eigenvalues, on either side of the gap.
struct GapEdges {
    double homo = 0.0;
    double lumo = 0.0;

    double width() const { return lumo - homo; }
    double middle() const { return (homo + lumo) / 2; }
    GapEdges widened(double by) const { return {homo - by, lumo + by}; }
};

/// From the eigenvalues of the H that is purified to the energies of F.
struct EnergyScale {
    double origin = 0.0;
    double unit = 1.0;

    double energyOf(double eigenvalue) const { return origin + unit * eigenvalue; }
    GapEdges energiesOf(const GapEdges& edges) const { return {energyOf(edges.homo), energyOf(edges.lumo)}; }
    GapEdges eigenvaluesOf(const GapEdges& edges) const
    {
        return {(edges.homo - origin) / unit, (edges.lumo - origin) / unit};
    }
};

/// What a few Lanczos steps tell of the eigenvalues of a symmetric matrix.
class Spectrum {
public:
    /// The bounds lie outside the eigenvalues by at most this share of their range, and by at least a tenth of that.
    Spectrum(const Operator& matrix, const Probes& probes, double margin = 0.1);
    Spectrum(const DeviceMatrix& matrix, const Probes& probes, double margin = 0.1)
        : Spectrum(operatorOf(matrix), probes, margin)
    {
    }

    /// That of any matrix whose eigenvalues are within so much of these.
    Spectrum blurredBy(double blur) const;

    /// No eigenvalue lies beyond these.
    double lowerBound() const { return m_bottom.bound; }
    double upperBound() const { return m_top.bound; }
    double width() const { return upperBound() - lowerBound(); }

    /// Some eigenvalue is no larger than the one, and some no smaller than the other, give or take the blur.
    double lowestSeen() const { return m_bottom.seen; }
    double highestSeen() const { return m_top.seen; }

    /// An interval that holds the last occupied eigenvalue and the first of the others.
    GapEdges around(Index occupied) const;

private:
    void findQuadrature(const Tridiagonal& recurrence);

    Index m_size;
    std::vector<double> m_nodes;   ///< Of the Gauss quadrature for the density of the eigenvalues, ascending.
    std::vector<double> m_weights; ///< They add up to 1.
    SpectrumEnd m_bottom;
    SpectrumEnd m_top;
    double m_blur = 0.0;
};

} // namespace spamm
