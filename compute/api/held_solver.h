#pragma once

#include "compute/api/calls.h"
#include "spamm/spamm.h"

namespace spamm::api {

/// The Solver that a caller holds, by itself or on ranks. It never changes, though it learns.
class HeldSolver {
public:
    /// Gives a part of a call, or throws for what is wrong with it. On ranks, that error reaches them all.
    template <typename T>
    using Given = std::function<T()>;

    using MaybeMatrix = std::optional<engine::Matrix>;

    virtual ~HeldSolver() = default;

    /// Without a pattern, the last one stays.
    virtual std::shared_ptr<const HeldSolver>
    movedTo(const Given<std::pair<MaybeMatrix, MaybeMatrix>>& overlapAndPattern, const Progress& progress) const = 0;

    virtual DensityWithMore density(const Given<std::pair<MaybeMatrix, Filling>>& fockAndFilling,
                                    const Progress& progress) const = 0;
};

using HeldSolverPtr = std::shared_ptr<const HeldSolver>;

struct SolverParts {
    Options options;
    HeldSolver::MaybeMatrix overlap;
    HeldSolver::MaybeMatrix pattern;
    std::vector<Index> rows = {}; ///< That this rank has.
    int base = 0;                 ///< From which those count.
};

HeldSolverPtr loneSolver(const SolverParts& parts);

/// On all ranks together, as are the calls of the solver and the energy density of its results.
HeldSolverPtr solverOnRanks(std::unique_ptr<mpi::Transport> transport, const HeldSolver::Given<SolverParts>& parts,
                            const Progress& progress);

} // namespace spamm::api
