#pragma once

#include "compute/algorithms/spectrum.h"
#include "compute/algorithms/stepper.h"

namespace spamm {

/// The coupled Newton-Schulz iteration for the inverse root of S ÷ scale(), whose eigenvalues are at most 1.
class RootFinder {
public:
    /// Throws InputError if S is not symmetric, or plainly not positive definite.
    RootFinder(Stepper& stepper, const NamedMatrix& overlap);

    const DeviceMatrix& overlap() const { return *m_overlap.matrix; }
    double scale() const { return m_scale; }

    /// Of the errors of its steps. It follows the condition number, which each attempt knows better.
    double growth() const;

    /// `laterGrowth` is that of the errors in Z, in whatever uses it. Returns none where the attempt must be started
    /// again, and throws InputError where none can succeed.
    std::optional<Product> attempt(double laterGrowth);

private:
    /// Returns whether it has converged. Z is not quite symmetric.
    bool iterate(double weight, Product& z);
    bool isLastStep(const DeviceMatrix& t, double stretch) const;
    void learnSmallestFrom(const DeviceMatrix& z);
    [[noreturn]] void refuseAsIndefinite(double eigenvalue) const;

    Stepper& m_stepper;
    NamedMatrix m_overlap;
    double m_scale = 1.0;
    double m_smallest = 1.0; ///< Over the scale. The smallest eigenvalue is no larger.
};

} // namespace spamm
