#pragma once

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
};

struct Benchmark {
    std::string device;
    std::string arithmetic;
    std::string denseLibrary;           ///< That of the fastest dense product, which may be our own.
    std::optional<double> denseSeconds; ///< None where the dense product does not fit.
    double fullSeconds = 0.0;           ///< Our own kernel at ratio 1.
    std::vector<BenchPoint> points;
};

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
