#pragma once

#include "compute/matrix/measuring/measurement.h"

#include <span>
#include <vector>

namespace spamm {

struct SweepPoint {
    RatioPoint cut;
    double skippingError = 0.0;
};

struct Sweep {
    double normExact = 0.0; ///< Of the product of the rounded inputs, which the sweep forms anyway.
    std::vector<SweepPoint> points;
};

/// The skipping error at each of the cuts, which Analysis::ratioCurve() gives, and in their order.
Sweep sweepOf(Measurement& measurement, std::span<const RatioPoint> cuts, const Progress& progress);

} // namespace spamm
