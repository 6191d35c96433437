#pragma once

#include "compute/device/baselines.h"
#include "compute/lab/studies/benchmark.h"
#include "compute/lab/studies/truncated_matrix.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spamm {

inline constexpr Index defaultTruncationPoints = 8;

struct TruncatedProduct {
    double seconds = 0.0; ///< Of the sparse product alone: dropping the entries is not timed.
    double errorFrobenius = 0.0;
    std::optional<double> errorRelative; ///< 0 for 0/0, and none for x/0.
};

struct TruncationPoint {
    double delta = 0.0;
    EntryCounts a;
    EntryCounts b;
    double nonzeroRatio = 0.0; ///< The kept entries among all of A's and B's.
    double workRatio = 0.0;    ///< Multiply-adds over the dense product's: the counterpart of SpAMM's valid ratio.
    std::optional<TruncatedProduct> product; ///< None where memory ran out.
};

/// As tables and JSON name it.
constexpr std::string_view statusOf(const TruncationPoint& point)
{
    return point.product ? "ok" : "out_of_memory";
}

/// Both methods on one problem and one device, to be compared at equal error.
struct TruncationStudy {
    std::string library;
    std::vector<TruncationPoint> points;
    Benchmark spamm;
};

/// Drops the entries below each δ, multiplies the rest as sparse matrices, and measures the error against fp64.
/// Throws InputError for a negative δ or a result that overflows.
std::vector<TruncationPoint> truncationCurve(const Analysis& analysis, const SparseMultiplier& multiplier,
                                             std::span<const double> deltas, const Progress& progress);

/// The curve beside SpAMM's benchmark. spacedDeltas() and Analysis::spacedTargets() give good points.
TruncationStudy studyTruncation(Measurement& measurement, std::span<const double> deltas,
                                std::span<const double> targetRatios, const Progress& progress);

} // namespace spamm
