#pragma once

#include "compute/solvers/iteration.h"

namespace spamm {

/// One whole iteration with one threshold.
struct ThresholdPoint {
    double threshold = 0.0;
    Precision precision = Precision::Fp64;
    double errorEstimate = 0.0;
    double seconds = 0.0;
    Index steps = 0;
    Index validProducts = 0;
    Index storedTiles = 0;
};

/// A threshold at which the iteration has no result.
struct FailedPoint {
    double threshold = 0.0;
    std::string cause;

    std::string text() const;
};

struct ThresholdSweep {
    std::vector<ThresholdPoint> points;
    std::vector<FailedPoint> failures;
    std::string eigensolver;
    std::optional<double> denseSeconds;
};

using Iterate = std::function<IterationOutcome(const Aim&, const Progress&)>;

/// Also times the dense eigensolver on the matrix, unless that does not fit or would take over a minute: it cannot be
/// stopped.
ThresholdSweep sweepThresholds(const Device& device, const Iterate& iterate, std::span<const Aim> aims,
                               const DeviceMatrix& matrix, const DeviceMatrix* metric, const Progress& progress);

} // namespace spamm
