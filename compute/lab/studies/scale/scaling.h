#pragma once

#include "compute/lab/json/report.h"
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

inline void transfer(const JsonPlace& json, Scaling& scaling)
{
    transfer(json.reported("error_aim", "aim for the relative error"), scaling.aim);
    transfer(json.reported("dense_library", "fastest dense product"), scaling.denseLibrary);
    transferEach(json.reported("points"), scaling.points, [](const JsonPlace& row, ScalingPoint& point) {
        transfer(row.reported("n", "rows (n)"), point.n);
        transfer(row.reported("threshold"), point.threshold);
        transfer(row.reported("valid_products", "valid products"), point.validProducts);
        transfer(row.reported("seconds", "time", Unit::Seconds), point.seconds);
        transfer(row.reported("peak_bytes", "memory", Unit::Bytes), point.peakBytes);
        transfer(row.reported("error_relative", "relative error (estimate)"), point.errorRelative);
        transfer(row.reported("dense_seconds", "dense time", Unit::Seconds), point.denseSeconds);
        transfer(row.reported("dense_bytes", "dense memory", Unit::Bytes), point.denseBytes);
        transfer(row.reported("source"), point.source);
    });
    transferIfThere(json["failures"], scaling.failures);
}

inline Table csvOf(const Scaling& scaling)
{
    return tablesOf(scaling).front().leading(8);
}

/// Times the square of the analysis' matrix at the scaling's aim, as `bench` does, and adds it.
void addPoint(Scaling& scaling, const std::shared_ptr<const Analysis>& analysis, const Progress& progress);

} // namespace spamm
