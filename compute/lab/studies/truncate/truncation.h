#pragma once

#include "compute/device/baselines.h"
#include "compute/lab/studies/bench/benchmark.h"
#include "compute/lab/studies/truncate/truncated_matrix.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spamm {

inline constexpr Index defaultTruncationPoints = 8;

struct TruncationPoint {
    double delta = 0.0;
    EntryCounts a;
    EntryCounts b;
    double nonzeroRatio = 0.0; ///< The kept entries among all of A's and B's.
    double workRatio = 0.0;    ///< Multiply-adds over the dense product's: the counterpart of SpAMM's valid ratio.

    /// Of the sparse product alone: dropping the entries is not timed. None, as are the errors, where memory ran out.
    std::optional<double> seconds = std::nullopt;
    std::optional<double> errorFrobenius = std::nullopt;
    std::optional<double> errorRelative = std::nullopt; ///< 0 for 0/0, and none for x/0.
};

/// Both methods on one problem and one device, to be compared at equal error.
struct TruncationStudy {
    std::string library;
    std::vector<TruncationPoint> points;
    Benchmark spamm;
};

inline void transfer(const JsonPlace& json, TruncationStudy& study)
{
    transfer(json.reported("sparse_library", "sparse library"), study.library);
    transfer(json.reported("dense_library", "fastest dense product"), study.spamm.denseLibrary);
    transfer(json.reported("dense_seconds", "time of dense product", Unit::Seconds), study.spamm.denseSeconds);
    transferEach(json.reported("truncation"), study.points, [](const JsonPlace& row, TruncationPoint& point) {
        transfer(row.reported("delta", "truncation at δ"), point.delta);
        transfer(row.reported("kept_a", "kept of A"), point.a.kept);
        transfer(row.reported("dropped_a", "dropped of A"), point.a.dropped);
        transfer(row.reported("kept_b", "kept of B"), point.b.kept);
        transfer(row.reported("dropped_b", "dropped of B"), point.b.dropped);
        transfer(row.reported("nonzero_ratio", "non-zero", Unit::Percent), point.nonzeroRatio);
        transfer(row.reported("work_ratio", "work", Unit::Percent), point.workRatio);
        transfer(row.reported("seconds", "time", Unit::Seconds), point.seconds);
        transfer(row.reported("error_frobenius"), point.errorFrobenius);
        transfer(row.reported("error_relative", "relative error"), point.errorRelative);
        row.reported("status", "status").derive(point.seconds ? "ok" : "out_of_memory");
    });
    transferEach(json.reported("spamm"), study.spamm.points, [](const JsonPlace& row, BenchPoint& point) {
        transfer(row.reported("target_ratio", "SpAMM at target ratio", Unit::Percent), point.targetRatio);
        transfer(row.reported("work_ratio", "work", Unit::Percent), point.validRatio);
        transfer(row.reported("seconds", "time", Unit::Seconds), point.seconds);
        transfer(row.reported("error_relative", "relative error"), point.errorRelative);
    });
}

/// A row for each point of either method.
Table csvOf(const TruncationStudy& study);

/// Drops the entries below each δ, multiplies the rest as sparse matrices, and measures the error against fp64.
/// Throws InputError for a negative δ or a result that overflows.
std::vector<TruncationPoint> truncationCurve(const Analysis& analysis, const SparseMultiplier& multiplier,
                                             std::span<const double> deltas, const Progress& progress);

/// The curve beside SpAMM's benchmark. spacedDeltas() and Analysis::spacedTargets() give good points.
TruncationStudy studyTruncation(Measurement& measurement, std::span<const double> deltas,
                                std::span<const double> targetRatios, const Progress& progress);

} // namespace spamm
