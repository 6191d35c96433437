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

    double searchSeconds = 0.0; ///< To find the threshold, once.
    bool isSteady = true;       ///< As Timing::isSteady().

    bool isDense() const { return !tile; }
    ProblemSettings appliedTo(ProblemSettings problem) const;
};

/// A library's product of the matrices in compressed rows, without their smallest entries.
struct SparseTiming {
    std::string library;
    double seconds = 0.0;
};

/// After how many products the savings have paid for what is spent once. None if they never do.
std::optional<Index> productsToPayOff(double onceSeconds, double secondsBefore, double secondsAfter);

struct Advice {
    double aim = 0.0;
    std::string device;
    std::string denseLibrary;
    std::vector<Candidate> candidates;    ///< The fastest first. At least one is SpAMM, and at most one dense.
    std::optional<double> reorderSeconds; ///< To find the order, where a candidate uses one.

    std::optional<SparseTiming> sparse = std::nullopt; ///< Where it had a chance, and has met the aim.
    double gainOfOrder = 1.0;                          ///< In counted work. It is not saved.

    const Candidate& fastestSpamm() const;

    /// For the candidate's order and threshold.
    double onceSeconds(const Candidate& candidate) const;

    /// Of the faster of the dense and the sparse product, if there is either.
    std::optional<double> rivalSeconds() const;

    /// What the fastest SpAMM gains over that rival, with all that is paid once, in a sentence or two.
    std::string verdict() const;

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
    const char* sparseLabel = advice.sparse ? "time of sparse product" : "";
    if (json.reported("sparse_seconds", sparseLabel, Unit::Seconds).holds(advice.sparse.has_value())) {
        SparseTiming& sparse = advice.sparse ? *advice.sparse : advice.sparse.emplace();
        transfer(json["sparse_seconds"], sparse.seconds);
        transfer(json.reported("sparse_library", "sparse library"), sparse.library);
    }
    const bool isSteady = std::ranges::all_of(advice.candidates, &Candidate::isSteady);
    transferEach(json.reported("candidates"), advice.candidates, [=](const JsonPlace& row, Candidate& one) {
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
        transferIfThere(row.reported("search_seconds"), one.searchSeconds, !one.isDense());
        transferIfThere(row.reported("steady", isSteady ? "" : "repeats agree"), one.isSteady);
    });
    if (const auto count = std::ranges::count_if(advice.candidates, &Candidate::isDense);
        count > 1 || count == std::ssize(advice.candidates)) {
        json["candidates"].refuse("a list with SpAMM in it, and at most one dense product");
    }
}

struct AdviceScope {
    bool timesDense = true;
    bool triesEmulated = true; ///< Precisions below fp32 on the CPU, which computes them in fp32.
};

/// Times those tile sizes, precisions and orders that the norm maps give a chance, for the matrices of this analysis.
/// Throws what stopped the last of them if none reaches the aim.
Advice adviceFor(const Analysis& given, double relativeError, const Progress& progress, AdviceScope scope = {});

} // namespace spamm
