#pragma once

#include "compute/lab/json/report.h"
#include "compute/matrix/measuring/measurement.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spamm {

struct BenchPoint {
    double targetRatio = 0.0; ///< The valid ratio, where the cut was not given as a ratio.
    double validRatio = 0.0;
    double seconds = 0.0;
    std::optional<double> speedup;       ///< Over the fastest dense product, where one fits.
    double skippingSpeedup = 0.0;        ///< Over our own kernel at ratio 1: the gain from skipping alone.
    std::optional<double> errorRelative; ///< Of the C̃ that was timed.
    double threshold = 0.0;
    Index storedTiles = 0;
    double dropError = 0.0;
    double fastestSeconds = 0.0; ///< Of the runs whose median was taken.
    double slowestSeconds = 0.0;

    /// Files that lack the spread count as steady.
    bool isSteady() const { return fastestSeconds == 0.0 || Timing{seconds, fastestSeconds}.isSteady(); }
};

struct Benchmark {
    std::string device;
    std::string arithmetic;
    std::string denseLibrary;           ///< That of the fastest dense product, which may be our own.
    std::optional<double> denseSeconds; ///< None where the dense product does not fit.
    double fullSeconds = 0.0;           ///< Our own kernel at ratio 1.
    std::vector<BenchPoint> points;
    Measuring measuring = {};
    bool isPartial = false; ///< Not all of its cuts have been timed.
};

inline void transfer(const JsonPlace& json, Benchmark& benchmark)
{
    transfer(json["device"], benchmark.device);
    transferIfThere(json["partial"], benchmark.isPartial);
    transferIfThere(json.reported("measure", "measure"), benchmark.measuring.measure);
    transferIfThere(json.reported("drop", "drop tolerance"), benchmark.measuring.drop);
    transferIfThere(json.reported("arithmetic", "arithmetic"), benchmark.arithmetic);
    transfer(json.reported("dense_library", "fastest dense product"), benchmark.denseLibrary);
    transfer(json.reported("dense_seconds", "time of dense product", Unit::Seconds), benchmark.denseSeconds);
    transferIfThere(json.reported("full_seconds", "time at ratio 1", Unit::Seconds), benchmark.fullSeconds);
    const std::array errorLabels{"relative error", "relative error (estimate)", ""};
    const char* errorLabel = errorLabels.at(static_cast<std::size_t>(benchmark.measuring.measure));
    const char* dropLabel = benchmark.measuring.drop > 0.0 ? "drop error" : "";
    const bool isSteady = std::ranges::all_of(benchmark.points, &BenchPoint::isSteady);
    transferEach(json.reported("points"), benchmark.points, [&](const JsonPlace& row, BenchPoint& point) {
        transfer(row.reported("target_ratio", "target ratio", Unit::Percent), point.targetRatio);
        transfer(row.reported("valid_ratio", "valid ratio", Unit::Percent), point.validRatio);
        transfer(row.reported("seconds", "time", Unit::Seconds), point.seconds);
        transfer(row.reported("speedup", point.speedup ? "speed-up over dense" : "", Unit::Times), point.speedup);
        transferIfThere(row.reported("skipping_speedup", "over ratio 1", Unit::Times), point.skippingSpeedup);
        transfer(row.reported("error_relative", errorLabel), point.errorRelative);
        transferIfThere(row.reported("threshold"), point.threshold);
        transferIfThere(row.reported("stored_tiles", "stored tiles"), point.storedTiles);
        transferIfThere(row.reported("drop_error", dropLabel), point.dropError);
        transferIfThere(row.reported("fastest_seconds"), point.fastestSeconds);
        transferIfThere(row.reported("slowest_seconds"), point.slowestSeconds);
        row.reported("steady", isSteady ? "" : "repeats agree").derive(point.isSteady());
    });
}

inline Table csvOf(const Benchmark& benchmark)
{
    return tablesOf(benchmark).front().leading(6);
}

struct BenchOptions {
    double drop = 0.0;
    Measure measure = Measure::Exact;
    std::function<void(const Benchmark&)> hear = {}; ///< After each point.
};

/// Times the norm maps, the scheduling and the product at each cut, as medians after a warm-up. No cut may need
/// the matrices.
Benchmark benchmarkOf(Measurement& measurement, std::span<const Cut> cuts, const BenchOptions& options,
                      const Progress& progress);

/// Target ratios as cuts.
std::vector<Cut> ratioCuts(std::span<const double> targetRatios);

} // namespace spamm
