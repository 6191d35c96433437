#pragma once

#include "compute/lab/json/report.h"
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
    static FailedPoint from(const std::string& text);
};

struct ThresholdSweep {
    std::vector<ThresholdPoint> points;
    std::vector<FailedPoint> failures;
    std::string eigensolver;
    std::optional<double> denseSeconds;
};

inline void transfer(const JsonPlace& json, ThresholdSweep& sweep)
{
    transfer(json.reported("dense_library", "dense eigensolver"), sweep.eigensolver);
    transfer(json.reported("dense_seconds", "its time", Unit::Seconds), sweep.denseSeconds);
    transferEach(json.reported("points"), sweep.points, [](const JsonPlace& row, ThresholdPoint& point) {
        transfer(row.reported("threshold", "threshold"), point.threshold);
        transfer(row.reported("precision", "precision"), point.precision);
        transfer(row.reported("error_estimate", "relative error (estimate)"), point.errorEstimate);
        transfer(row.reported("seconds", "time", Unit::Seconds), point.seconds);
        transfer(row.reported("steps", "steps"), point.steps);
        transfer(row.reported("valid_products", "valid products"), point.validProducts);
        transfer(row.reported("stored_tiles", "stored tiles"), point.storedTiles);
    });
    if (json["failed_points"].holds()) {
        transferEach(json.reported("failed_points"), sweep.failures, [](const JsonPlace& row, FailedPoint& point) {
            transfer(row.reported("threshold", "threshold with no result"), point.threshold);
            transfer(row.reported("cause"), point.cause);
        });
    } else {
        std::vector<std::string> texts; // As a session of version 1 has them.
        transferIfThere(json["failures"], texts);
        std::ranges::transform(texts, std::back_inserter(sweep.failures), FailedPoint::from);
    }
}

using Iterate = std::function<IterationOutcome(const Aim&, const Progress&)>;

/// Also times the dense eigensolver on the matrix, unless that does not fit or would take over a minute: it cannot be
/// stopped.
ThresholdSweep sweepThresholds(const Device& device, const Iterate& iterate, std::span<const Aim> aims,
                               const DeviceMatrix& matrix, const DeviceMatrix* metric, const Progress& progress);

} // namespace spamm
