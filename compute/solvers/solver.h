#pragma once

#include "compute/solvers/dense/method.h"
#include "compute/solvers/system.h"

namespace spamm::engine {

/// Finds density matrices for one overlap, and keeps what each teaches: the order, the factor of S, the gap and the
/// thresholds. For its W, it also keeps the last D or eigenvectors. Copies share all that. Calls from several threads
/// take turns.
class Solver {
public:
    /// It reads the overlap when it is first needed. None is the identity. Throws InputError for settings that do not
    /// go together.
    Solver(std::optional<Matrix> overlap, const Settings& settings, Method method);

    /// Reads it now, so that the caller's array may change.
    void loadOverlap(const Progress& progress) const;

    /// For another overlap, which it reads now. This one stays as it is.
    Solver movedTo(const Matrix& overlap, const Progress& progress) const;

    Answer density(const Matrix& fock, const Filling& filling, bool wantsEnergyDensity, Copies copies,
                   const Progress& progress) const;

    std::optional<Matrix> overlap() const;
    const Device& device() const;

private:
    struct State;

    /// In the order and the tiles of the earlier calls. The caller holds the lock.
    System placed(const System& given, const Progress& progress) const;

    std::shared_ptr<State> m_state;
};

} // namespace spamm::engine
