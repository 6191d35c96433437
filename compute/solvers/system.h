#pragma once

#include "compute/matrix/settings.h"
#include "compute/solvers/iteration.h"

namespace spamm {

/// Throws InputError unless both are square, and of one size.
void requireSquares(const MatrixSource& first, const MatrixSource& overlap);

namespace engine {

/// What an iteration is to find: the density matrix of F where there are occupied orbitals, and else the inverse root.
struct System {
    Matrix first;                                 ///< F, or S by itself.
    std::optional<Matrix> overlap = std::nullopt; ///< Beside F. By default the identity.
    std::optional<Index> occupied = std::nullopt;
};

/// On the settings' device, in the order in which it is solved.
System loaded(const System& system, const Settings& settings, const Progress& progress);

/// For a system that is loaded.
IterationOutcome iterate(const System& system, const Aim& aim, const StepWatcher& watcher, const Progress& progress);

enum class Copies {
    Whole,
    Sparse, ///< Those of the result may leave out the entries that the promised error can spare.
};

/// All of the above, with the report of the command. The cut is an error or a threshold.
Answer solve(const System& system, const Settings& settings, Copies copies, const Progress& progress);

/// The parts of that report.
void reportSystem(const System& system, Report& report);
void reportOutcome(const IterationOutcome& outcome, const Aim& aim, Report& report);

} // namespace engine
} // namespace spamm
