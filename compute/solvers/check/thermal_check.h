#pragma once

#include "compute/solvers/check/pencil.h"
#include "compute/solvers/iteration.h"

namespace spamm {

struct ThermalClaim {
    const DeviceResult& density;
    const DeviceResult* energyDensity; ///< May be null.
    Pencil pencil;
    Filling filling;
    double potential = 0.0;
    double trace = 0.0;      ///< Of D·S.
    double lowerBound = 0.0; ///< Of the energies.
    double upperBound = 0.0;
};

/// About that of the series below, for a spectrum of this width.
double degreeOfCheck(double width, double temperature, double tolerance);

/// A bound on the relative error of both matrices, which is close unless that is far below `likely`. It holds them
/// against a Chebyshev series in S⁻¹·F on the probes, with F and S as given. It is infinite unless the bounds hold.
double thermalError(const ThermalClaim& claim, double likely, const Probes& probes);

} // namespace spamm
