#pragma once

#include "compute/solvers/check/band_edges.h"
#include "compute/solvers/check/pencil.h"

// The error of a finished density matrix. It is held against F and S as given, in fp64, so every source of error
// counts. docs/method.md derives the bound.
namespace spamm {

struct DensityClaim {
    const DeviceResult& density;
    Pencil pencil;
    Sketch sketch;
    Index occupied = 0;
    double trace = 0.0;      ///< Of D·S.
    double lowerBound = 0.0; ///< Of the energies.
    double upperBound = 0.0;
    GapEdges outer; ///< It holds the edges of the gap.
};

struct CheckEffort {
    double goal = 0.0;   ///< The check goes on until it has shown this relative error, or cannot.
    bool proves = false; ///< Otherwise the error is estimated to first order.
    double edgeTolerance = 0.0;
    Index firstDegree = 1; ///< Of the filter. A higher one overstates the error less.
    Index mostDegree = 1;
};

struct DensityVerdict {
    /// Relative. Infinite unless D is shown to occupy the lowest orbitals, and the right number of them.
    double error = INFINITY;

    /// By how much the errors of the steps have to shrink. Infinite if that is not known.
    double excess = INFINITY;

    std::optional<GapEdges> edges = std::nullopt;
    double doubtOfEdges = INFINITY; ///< The true HOMO and LUMO lie at most this far from them.
    double firstExcess = excess;    ///< With the cheapest filter that was tried.
};

/// The narrowest gap that fp64 tells from none, among energies within these bounds.
double narrowestGap(double lowerBound, double upperBound);

DensityVerdict checkDensity(const DensityClaim& claim, const CheckEffort& effort, const Probes& probes);

} // namespace spamm
