#pragma once

#include "compute/lab/json/report.h"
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

inline void transfer(const JsonPlace& row, RatioPoint& point)
{
    transfer(row.reported("target_ratio", "target ratio", Unit::Percent), point.targetRatio);
    transfer(row.reported("threshold", "threshold"), point.summary.threshold);
    transfer(row.reported("valid_products", "valid products"), point.summary.validProducts);
    transfer(row.reported("valid_ratio", "valid ratio", Unit::Percent), point.summary.validRatio);
    transfer(row.reported("error_bound", "skipping-error bound"), point.summary.errorBound);
}

inline void transfer(const JsonPlace& json, Sweep& sweep)
{
    transfer(json.reported("norm_exact", "norm of exact product"), sweep.normExact);
    transferEach(json.reported("points"), sweep.points, [](const JsonPlace& row, SweepPoint& point) {
        transfer(row, point.cut);
        transfer(row.reported("skipping_error", "skipping error"), point.skippingError);
    });
}

/// The skipping error at each of the cuts, which Analysis::ratioCurve() gives, and in their order.
Sweep sweepOf(Measurement& measurement, std::span<const RatioPoint> cuts, const Progress& progress);

} // namespace spamm
