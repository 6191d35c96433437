#include "compute/solvers/overlap/factor.h"
#include "compute/solvers/overlap/root_finder.h"

#include <cmath>

namespace spamm {
namespace {

/// A bound on ‖Z − S^-1/2‖. It is held against S as given, in fp64, so every source of error counts.
double inverseRootError(const DeviceMatrix& z, const DeviceMatrix& overlap, const Probes& probes)
{
    const auto residualTimes = [&](const Vectors& vectors, const Vectors& timesZ) {
        Vectors result = z * (overlap * timesZ);
        result.add(-1.0, vectors);
        return result;
    };
    // With R = Z·S·Z − I and the roots s of the eigenvalues, the error is R[i,j] ÷ (s[i] + s[j]) to first order. The
    // mean of Z·R and R·Z, halved, has R[i,j]·(1/s[i] + 1/s[j]) ÷ 4 there, which is never less.
    const Vectors once = z * probes.gaussian();
    const Vectors residual = residualTimes(probes.gaussian(), once);
    Vectors sum = residualTimes(once, z * once);
    sum.addProduct(1.0, z, residual);
    // The higher orders go with the largest eigenvalue of R. One near −1 is a direction that Z has missed altogether.
    const double largest = spectralNormBound(
        [&](const Vectors& vectors) { return residualTimes(vectors, z * vectors); }, residual, probes);
    return largest < 1.0 ? sum.normBound() / 4 / (1.0 - largest) : INFINITY;
}

/// Of S ÷ its scale. The errors of a factor's steps do not grow with the condition number, as those of the coupled
/// iteration do, so its thresholds are looser. None if it does not converge.
std::optional<DeviceResult> rootByFactor(Stepper& stepper, Conditioning& s)
{
    constexpr double weight = 0.7;
    Factor factor;
    if (!factor.refine(stepper, s, weight, Factor::Goal::Root)) {
        return std::nullopt;
    }
    DeviceResult symmetric;
    stepper.combine({.first = {factor.matrix(), 0.5}, .second = {factor.transposed(), 0.5}, .isSymmetric = true},
                    weight, symmetric);
    return symmetric;
}

} // namespace

IterationOutcome inverseRoot(const Device& device, const NamedMatrix& overlap, const Aim& aim,
                             const StepWatcher& watcher, const Progress& progress)
{
    validate(aim);
    Stepper stepper(device, overlap.matrix->layout(), aim, watcher, progress);
    stepper.report("Finding the spectrum");
    const NamedMatrix symmetric = stepper.symmetric(overlap);
    Conditioning s(symmetric, Spectrum(*symmetric.matrix, stepper.probes()));
    ErrorBudget& budget = stepper.budget();
    // The factor has one attempt, and only where what it saves outweighs its probes.
    constexpr double leastGrowth = 10.0;
    for (bool byFactor = budget.promises() && s.growth() > leastGrowth;; byFactor = false) {
        stepper.startAttempt(s.growth());
        const std::optional<DeviceResult> scaled = byFactor ? rootByFactor(stepper, s) : symmetricRoot(stepper, s, 1.0);
        if (!scaled) {
            continue;
        }
        stepper.report("Checking the result");
        DeviceResult z = stepper.scaled(*scaled->matrix, 1.0 / std::sqrt(s.scale()), 1.0 / s.growth());
        const double error = relativeBound(inverseRootError(*z.matrix, s.overlap(), stepper.probes()), z);
        if (error <= budget.goal()) {
            return stepper.finish(std::move(z), error);
        }
        if (!byFactor && !budget.tighten(error / budget.goal())) {
            budget.refuse(error, s.blame());
        }
    }
}

} // namespace spamm
