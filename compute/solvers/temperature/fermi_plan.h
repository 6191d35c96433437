#pragma once

#include "compute/solvers/fold.h"

#include <functional>
#include <vector>

namespace spamm {

/// The Fermi function as folds and then one Chebyshev series, on numbers. The folds stretch the levels near the
/// chemical potential over [0, 1], and fold all others into the ends, where the function is flat. All energies are
/// places, as Levels has them.
class FermiPlan {
public:
    /// The cheapest that is within the tolerance for any potential that is up to `doubt`·kT from the given one.
    FermiPlan(double potential, double temperature, double doubt, double tolerance);

    const std::vector<Fold>& folds() const { return m_folds; }

    /// How far apart the ends of the stretched levels are after each fold, starting with none.
    const std::vector<double>& widths() const { return m_widths; }

    Index degree() const { return m_degree; }

    /// In Y = 2·X − I after the folds, for a function of (ε − μ)/kT. The potential is raised by `shift`·kT.
    std::vector<double> seriesOf(const std::function<double(double)>& function, double shift) const;

    /// The series is summed as one in T_s whose coefficients are series of a degree below s. This is that s.
    static Index strideFor(Index degree);

private:
    std::vector<double> seriesAt(const std::function<double(double)>& function, double shift, Index nodes) const;

    /// With the present folds. None if it is very high.
    std::optional<Index> degreeNeeded(double doubt, double tolerance) const;

    double m_potential;
    double m_temperature;
    std::vector<Fold> m_folds;
    std::vector<double> m_widths;
    Index m_degree = 0;
};

} // namespace spamm
