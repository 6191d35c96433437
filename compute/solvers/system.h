#pragma once

#include "compute/matrix/settings.h"
#include "compute/solvers/iteration.h"

namespace spamm {

/// Throws InputError unless both are square, and of one size.
void requireSquares(const MatrixSource& first, const MatrixSource& overlap);

namespace engine {

/// What an iteration is to find: the density matrix of F where there is a filling, and else the inverse root.
struct System {
    Matrix first;                                 ///< F, or S by itself.
    std::optional<Matrix> overlap = std::nullopt; ///< Beside F. By default the identity.
    std::optional<Filling> filling = std::nullopt;
    bool wantsEnergyDensity = false;

    /// It stands for a complex system, of which it has each row and each orbital twice.
    bool isRealForm = false;

    bool isComplex() const { return first.isComplex() || (overlap && overlap->isComplex()); }
};

/// A real system itself, or the real form of a complex one. Throws InputError unless its sizes and its filling fit.
System checkedAndReal(const System& system, const Progress& progress);

/// That one on the settings' device, in the order in which it is solved.
System loaded(const System& given, const Settings& settings, const Progress& progress);

/// These two are for a system that is loaded.
Orbitals orbitalsOf(const System& system);
IterationOutcome iterate(const System& system, const Aim& aim, const StepWatcher& watcher, const Progress& progress);

enum class Copies {
    Whole,
    Sparse, ///< Those of the result may leave out the entries that the promised error can spare.
};

/// Throws InputError unless the cut is an error or a threshold that an iteration can take.
Aim aimOf(const Settings& settings);

/// The outcome's matrices, of the given system's kind, with the report of the command.
Answer answerOf(IterationOutcome outcome, const System& given, const System& onDevice, const Aim& aim, Copies copies,
                const Progress& progress);

/// S^-1/2, from loading to the answer.
Answer inverseRootOf(const Matrix& overlap, const Settings& settings, Copies copies, const Progress& progress);

/// The parts of that report.
void reportSystem(const System& system, Report& report);
void reportOutcome(const IterationOutcome& outcome, const Aim& aim, Report& report);

} // namespace engine
} // namespace spamm
