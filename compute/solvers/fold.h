#pragma once

#include "compute/solvers/stepper.h"

#include <cmath>
#include <ranges>
#include <span>

namespace spamm {

/// One polynomial of SP2: x², or its reflection 2x − x², after a stretch that folds the nearer end of [0, 1] over
/// (Rubensson, 2011). Occupied orbitals end at 1, and the others at 0.
class Fold {
public:
    /// No occupied eigenvalue is below `other`, which may be 0.
    static Fold square(double other) { return {false, other}; }

    /// No other eigenvalue is above `occupied`, which may be 1.
    static Fold reflected(double occupied) { return {true, 1.0 - occupied}; }

    bool isReflected() const { return m_isReflected; }
    bool isPlain() const { return m_stretch == 1.0; }

    double quadratic() const { return (m_isReflected ? -1 : 1) * m_stretch * m_stretch; }
    double linear() const { return 2 * m_stretch * (m_isReflected ? 1.0 : 1.0 - m_stretch); }
    double constant() const { return m_isReflected ? 0.0 : std::pow(1.0 - m_stretch, 2); }

    double operator()(double x) const { return (quadratic() * x + linear()) * x + constant(); }

    double traceAfter(const ResultFigures& x, double rows) const
    {
        return quadratic() * x.norm * x.norm + linear() * x.trace + constant() * rows;
    }

    StepPlan planFor(const DeviceMatrix& x, double weight) const
    {
        return {.kind = m_isReflected ? StepKind::Reflected : StepKind::Square,
                .left = &x,
                .right = &x,
                .weight = weight,
                .isSymmetric = true,
                .factor = quadratic(),
                .addend = {linear() == 0.0 ? nullptr : &x, linear()},
                .identity = constant(),
                .ruinousError = weight * std::sqrt(static_cast<double>(x.layout().rows))};
    }

    /// On the branch that holds the gap.
    double inverse(double y) const
    {
        return m_isReflected ? (1.0 - std::sqrt(1.0 - y)) / m_stretch : 1.0 - (1.0 - std::sqrt(y)) / m_stretch;
    }

    /// The one that stretches [low, high] the most.
    static Fold around(double low, double high) { return low + high > 1.0 ? square(low) : reflected(high); }

private:
    /// A fold over less gains nothing, and would keep the last steps from converging quadratically.
    static constexpr double leastFolded = 0.01;

    Fold(bool isReflected, double folded)
        : m_isReflected(isReflected), m_stretch(folded < leastFolded ? 1.0 : 2.0 / (2.0 - folded))
    {
    }

    bool m_isReflected;
    double m_stretch;
};

/// The first value from which these folds, one after the other, lead to the last.
inline double unfolded(std::span<const Fold> folds, double last)
{
    for (const Fold& fold : std::views::reverse(folds)) {
        last = fold.inverse(last);
    }
    return last;
}

} // namespace spamm
