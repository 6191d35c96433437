#pragma once

#include "compute/solvers/spectrum/spectrum.h"
#include "compute/solvers/stepper.h"

namespace spamm {

/// The coupled Newton-Schulz iteration for the inverse root of S ÷ scale(), whose eigenvalues are at most 1.
class RootFinder {
public:
    /// S is symmetric. Throws InputError if it is plainly not positive definite.
    RootFinder(Stepper& stepper, NamedMatrix overlap, const Spectrum& spectrum);

    const DeviceMatrix& overlap() const { return *m_overlap.matrix; }
    double scale() const { return m_scale; }

    /// Of the errors of its steps. It follows the condition number, which each attempt knows better.
    double growth() const;

    /// For a refusal: what S has to do with it. Empty if little.
    std::string blame() const;

    /// `laterGrowth` is that of the errors in Z, in whatever uses it. Returns none where the attempt must be started
    /// again, and throws InputError where none can succeed.
    std::optional<DeviceResult> attempt(double laterGrowth);

private:
    /// Returns whether it has converged. Z is not quite symmetric.
    bool iterate(double weight, DeviceResult& z);
    bool isLastStep(const DeviceMatrix& t, double stretch) const;
    void learnSmallestFrom(const DeviceMatrix& z);
    [[noreturn]] void refuseAsIndefinite(double eigenvalue) const;

    Stepper& m_stepper;
    NamedMatrix m_overlap;
    double m_scale;
    double m_smallest = 1.0; ///< Over the scale. The smallest eigenvalue is no larger.
};

} // namespace spamm
