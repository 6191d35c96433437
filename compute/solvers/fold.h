#pragma once

#include <cmath>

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

    /// On the branch that holds the gap.
    double inverse(double y) const
    {
        return m_isReflected ? (1.0 - std::sqrt(1.0 - y)) / m_stretch : 1.0 - (1.0 - std::sqrt(y)) / m_stretch;
    }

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

} // namespace spamm
