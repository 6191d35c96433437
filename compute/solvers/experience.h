#pragma once

#include "compute/solvers/overlap/basis.h"

#include <map>

namespace spamm {

/// What a solved F suggests for the next with the same filling. It only guides the work, so any of it may be wrong.
struct Lesson {
    std::optional<double> strictness = std::nullopt; ///< As ErrorBudget::strictnessAfter() gives it.
    std::optional<double> gapShare = std::nullopt;   ///< For which that has worked.
    std::optional<GapEdges> gap = std::nullopt;
    GapEdges ends = {};                             ///< Of the spectrum. They show how far the levels have moved since.
    std::optional<double> potential = std::nullopt; ///< Where the temperature has mattered.
};

/// What one calculation has learnt so far.
struct Experience {
    std::optional<Basis> basis;
    bool hasMoved = false; ///< The basis is that of an earlier overlap.

    double crowding = 1.0;     ///< Of the last steps.
    bool prefersDense = false; ///< An iteration has been seen to take longer than the eigensolver.

    /// By the occupied orbitals, since the two spins take turns, and by the temperature.
    std::map<std::pair<double, double>, Lesson> lessons;

    Lesson& lessonFor(const Filling& filling)
    {
        if (constexpr std::size_t most = 64; lessons.size() > most) {
            lessons.clear();
        }
        return lessons[{filling.occupied, filling.temperature}];
    }
};

/// A checked density matrix.
struct FoundDensity {
    DeviceResult density = {};
    double error = 0.0;
    OrbitalFigures figures = {};
    DeviceResult energyDensity = {};
    std::optional<GapEdges> clearance = std::nullopt; ///< No level lies within it.
};

inline IterationOutcome outcomeOf(FoundDensity found, Stepper& stepper)
{
    IterationOutcome outcome = stepper.finish(std::move(found.density), found.error);
    outcome.orbitals = found.figures;
    outcome.energyDensity = std::move(found.energyDensity);
    return outcome;
}

/// What each way to a density matrix starts from. F is symmetric.
struct DensityJob {
    Stepper& stepper;
    Basis& basis;
    NamedMatrix fock;
    Lesson& lesson;
};

} // namespace spamm
