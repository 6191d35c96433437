#pragma once

#include "compute/lab/json/report.h"
#include "compute/matrix/measuring/measurement.h"

namespace spamm {

/// One way to reach a relative error, as it was timed.
struct Candidate {
    std::optional<TileSize> tile; ///< None for the dense product.
    Precision precision = Precision::Fp32;
    bool reorder = false;
    bool symmetric = false; ///< For the dense product, SYRK.
    double threshold = 0.0;
    double validRatio = 1.0;
    double seconds = 0.0;
    std::optional<double>
        errorRelative; ///< A probe's estimate. The dense product is given that of our own full product.

    bool isDense() const { return !tile; }
};

struct Advice {
    double aim = 0.0;
    std::string device;
    std::string denseLibrary;
    std::vector<Candidate> candidates;    ///< The fastest first. At least one is SpAMM, and at most one dense.
    std::optional<double> reorderSeconds; ///< To find the order, where a candidate uses one.

    const Candidate& fastestSpamm() const;

    /// None where the dense product does not fit.
    std::optional<double> denseSeconds() const;
};

/// Refuses candidates that are not as Advice promises.
inline void transfer(const JsonPlace& json, Advice& advice)
{
    const std::optional<double> dense = advice.denseSeconds();
    transfer(json.reported("device", "device"), advice.device);
    transfer(json.reported("error_aim", "aim for the relative error"), advice.aim);
    transfer(json.reported("dense_library", "fastest dense product"), advice.denseLibrary);
    json.reported("dense_seconds", "time of dense product", Unit::Seconds).derive(dense);
    transfer(json.reported("reorder_seconds", advice.reorderSeconds ? "finding the order, once" : "", Unit::Seconds),
             advice.reorderSeconds);
    transferEach(json.reported("candidates"), advice.candidates, [dense](const JsonPlace& row, Candidate& one) {
        row.reported("method", "method").derive(one.isDense() ? "dense" : "spamm");
        transfer(row.reported("tile", "tile"), one.tile);
        transfer(row.reported("precision", "precision"), one.precision);
        transfer(row.reported("reorder", "reorder"), one.reorder);
        transferIfThere(row.reported("symmetric", "one triangle"), one.symmetric);
        transferIfThere(row.reported("threshold", "threshold"), one.threshold, !one.isDense());
        transferIfThere(row.reported("valid_ratio", "valid ratio", Unit::Percent), one.validRatio, !one.isDense());
        transfer(row.reported("seconds", "time", Unit::Seconds), one.seconds);
        row.reported("speedup", dense ? "over dense" : "", Unit::Times)
            .derive(dense ? Value(*dense / one.seconds) : Value());
        transfer(row.reported("error_relative", "relative error (estimate)"), one.errorRelative);
    });
    if (const auto count = std::ranges::count_if(advice.candidates, &Candidate::isDense);
        count > 1 || count == std::ssize(advice.candidates)) {
        json["candidates"].refuse("a list with SpAMM in it, and at most one dense product");
    }
}

/// Times those tile sizes, precisions and orders that the norm maps give a chance, for the matrices of this analysis.
/// Throws what stopped the last of them if none reaches the aim.
Advice adviceFor(const Analysis& given, double relativeError, const Progress& progress);

} // namespace spamm
