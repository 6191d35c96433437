#pragma once

#include "compute/solvers/error_budget.h"
#include "compute/solvers/spectrum/spectrum.h"

namespace spamm {

/// A symmetric S, with what is known of its extreme eigenvalues. Those of S ÷ scale() are at most about 1.
class Conditioning {
public:
    /// Throws InputError if S is plainly not positive definite.
    Conditioning(NamedMatrix overlap, const Spectrum& spectrum);

    const DeviceMatrix& overlap() const { return *m_overlap.matrix; }
    double scale() const { return m_scale; }

    /// Over the scale. The smallest eigenvalue is no larger.
    double smallest() const { return m_smallest; }

    /// Of rounding errors. It follows the condition number, which each attempt knows better.
    double growth() const;

    /// For a refusal: what S has to do with it. Empty if little.
    std::string blame() const;

    /// For an S that differs little.
    void replace(NamedMatrix overlap) { m_overlap = std::move(overlap); }

    /// From a matrix that is largest where S is smallest, and grows without end where S is negative. Throws InputError
    /// if that shows S not to be positive definite.
    void learnFrom(const Operator& inverse, const Probes& probes);

    /// After an iteration has diverged: tightens the budget, or throws InputError.
    void retryOrRefuse(ErrorBudget& budget) const;

private:
    [[noreturn]] void refuseAsIndefinite(double eigenvalue) const;

    NamedMatrix m_overlap;
    double m_scale;
    double m_smallest = 1.0;
};

/// T = (3a·I − a³·M) ÷ 2 takes a root x of M's eigenvalues to a·x·(3 − a²x²) ÷ 2. This stretch a takes both ends of
/// [lowest, 1] to one value, which about halves the iterations (Chen and Chow, 2014).
double stretchFor(double lowest);

/// The lowest root afterwards.
double lowestAfter(double lowest, double stretch);

} // namespace spamm
