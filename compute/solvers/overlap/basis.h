#pragma once

#include "compute/solvers/check/pencil.h"
#include "compute/solvers/overlap/congruence.h"
#include "compute/solvers/overlap/factor.h"

namespace spamm {

/// F in an orthonormal basis.
struct Orthogonal {
    std::shared_ptr<const DeviceMatrix> matrix;
    EnergyScale scale;
};

/// The way from the given basis to an orthonormal one and back. It outlasts a call, and copies share their matrices.
class Basis {
public:
    /// For one that is orthonormal as it is.
    Basis() = default;

    /// S is symmetric. Throws InputError if it is plainly not positive definite.
    Basis(const NamedMatrix& overlap, const Stepper& stepper);

    /// For another S, with this factor as a start if that is near.
    Basis movedTo(const NamedMatrix& overlap, const Stepper& stepper) const;

    /// As it was given. Null for the identity.
    const DeviceMatrix* overlap() const { return m_overlap.get(); }

    /// Whether its functions have about one length.
    bool isEven() const { return m_weights == nullptr; }

    double condition() const { return m_s ? 1.0 / m_s->smallest() : 1.0; }
    double growth() const { return m_s ? m_s->growth() : 1.0; }
    std::string blame() const { return m_s ? m_s->blame() : ""; }

    /// Starts an attempt, and makes the factor good enough for it. `resolution` is the share of the spectrum within
    /// which levels must be told apart. Returns false where the attempt must be started again.
    bool startAttempt(Stepper& stepper, double resolution);

    /// It lasts until the next attempt, or change of basis.
    Pencil pencilOf(const DeviceMatrix& fock) const;

    /// H = Zᵀ·F·Z, of an F whose zero of energy is the origin, or else the multiple of S that it holds, and with rows
    /// of unit length. So neither its units nor its zero bear on the thresholds.
    Orthogonal orthogonal(Stepper& stepper, const NamedMatrix& fock, std::optional<double> origin, double resolution);

    /// Z·X·Zᵀ, for a symmetric X. That is emptied if it is the result itself, or if memory is short.
    DeviceResult transformedBack(Stepper& stepper, DeviceResult& x, double weight);

    /// That of D·S.
    double traceOf(const DeviceResult& density, const Stepper& stepper) const;

private:
    /// Where memory is short, it empties `middle`, and leaves the factor parked.
    DeviceResult transformed(Stepper& stepper, DeviceResult& middle, const Congruence& by);

    bool makeFactor(Stepper& stepper, double resolution);
    void allowForOverlap(ErrorBudget& budget) const;
    NamedMatrix normalised(const NamedMatrix& matrix, const Stepper& stepper) const;

    std::shared_ptr<const DeviceMatrix> m_overlap;
    std::shared_ptr<const DeviceMatrix> m_weights; ///< Null unless the iteration runs in a normalised basis.
    std::optional<Conditioning> m_s;               ///< In that basis.
    std::optional<double> m_leastOfOverlap;
    bool m_isWellConditioned = true;
    Factor m_factor;
    Factor m_rough;
    std::optional<FactorBounds> m_bounds; ///< Of the present factor.
    Index m_tilesWhenFresh = 0;           ///< Of the factor, before the atoms first moved.
};

} // namespace spamm
