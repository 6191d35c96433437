#pragma once

#include "compute/matrix/measuring/measurement.h"

namespace spamm {

/// The square of one matrix.
struct ScalingPoint {
    std::string source;
    Index n = 0;
    double threshold = 0.0;
    Index validProducts = 0;
    double seconds = 0.0;
    Index peakBytes = 0;                 ///< For A, C̃ and the work space.
    std::optional<double> errorRelative; ///< A probe's estimate.
    std::optional<double> denseSeconds;  ///< None where the dense product does not fit, or would take too long.
    Index denseBytes = 0;                ///< Of A and C as dense arrays.
};

/// Time and memory against size, at one relative error.
struct Scaling {
    double aim = 0.0;
    std::string denseLibrary;          ///< Each that was the fastest at some size.
    std::vector<ScalingPoint> points;  ///< By size.
    std::vector<std::string> failures; ///< Of the matrices that did not fit.
};

/// Times the square of the analysis' matrix at the scaling's aim, as `bench` does, and adds it.
void addPoint(Scaling& scaling, const std::shared_ptr<const Analysis>& analysis, const Progress& progress);

} // namespace spamm
