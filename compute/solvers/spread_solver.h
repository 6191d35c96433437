#pragma once

#include "compute/matrix/ranks/on_ranks.h"
#include "compute/matrix/ranks/own_rows.h"
#include "compute/solvers/solver.h"

namespace spamm::engine {

/// A Solver for callers who each hold some rows of the matrices, and get those rows back. All ranks make each call
/// together, within Ranks::call(), and get the same report or the same error. Those without rows need give no matrices.
class SpreadSolver {
public:
    /// The settings' device is a SpreadDevice. It reads the overlap and the pattern now.
    SpreadSolver(OwnRows rows, const std::optional<Matrix>& overlap, const std::optional<Matrix>& pattern,
                 const Settings& settings, Method method, const Progress& progress);

    /// Without a pattern, the last one stays.
    SpreadSolver movedTo(const std::optional<Matrix>& overlap, const std::optional<Matrix>& pattern,
                         const Progress& progress) const;

    struct Found {
        Answer answer;
        std::vector<double> populations; ///< Of the own rows. They come unasked, since asking would take all ranks.
    };

    Found density(const std::optional<Matrix>& fock, const Filling& filling, bool wantsEnergyDensity,
                  const Progress& progress) const;

    mpi::Ranks& ranks() const { return device().ranks(); }

private:
    const mpi::SpreadDevice& device() const { return *mpi::SpreadDevice::of(m_solver.device()); }

    std::shared_ptr<const OwnRows> m_rows;
    std::optional<Matrix> m_overlap; ///< This and the pattern are shares.
    std::optional<Matrix> m_pattern;
    Solver m_solver;
};

} // namespace spamm::engine
