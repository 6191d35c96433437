#pragma once

#include "compute/solvers/spectrum/probes.h"

namespace spamm {

/// How many eigenvalues of a nearly idempotent X are nearer 1 than 0.
struct OrbitalCount {
    double value = 0.0;
    double doubt = 0.0;
};

/// From the probes G, X·G, (X² − X)·G and the norm of that. The trace counts an eigenvalue x as x, and taking away
/// (2x − 1)·(x² − x) rounds it to first order.
inline OrbitalCount countOf(double trace, const Vectors& g, const Vectors& timesX, const Vectors& defect, double lag)
{
    // Five standard errors of the probed trace, and the second order.
    return {trace - 2 * timesX.dot(defect) + g.dot(defect), 1.25 * lag + 3 * lag * lag};
}

} // namespace spamm
