#pragma once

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

/// Times those tile sizes, precisions and orders that the norm maps give a chance, for the matrices of this analysis.
/// Throws what stopped the last of them if none reaches the aim.
Advice adviceFor(const Analysis& given, double relativeError, const Progress& progress);

} // namespace spamm
