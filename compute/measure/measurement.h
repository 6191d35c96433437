#pragma once

#include "compute/analysis/analysis.h"
#include "compute/measure/measured_error.h"
#include "compute/multiplier.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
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

struct BenchPoint {
    double targetRatio = 0.0;
    double validRatio = 0.0;
    double seconds = 0.0;
    double speedup = 0.0;                ///< Over the dense library.
    double skippingSpeedup = 0.0;        ///< Over our own kernel at ratio 1: the gain from skipping alone.
    std::optional<double> errorRelative; ///< Of the C̃ that was timed.
};

struct Benchmark {
    std::string device;
    std::string arithmetic;
    std::string denseLibrary;
    double denseSeconds = 0.0;
    double fullSeconds = 0.0; ///< Our own kernel at ratio 1.
    std::vector<BenchPoint> points;
};

/// Stage 3: everything that needs the matrices themselves. For one thread at a time; usable again after Cancelled.
/// A result that overflows the precision is an InputError, never a number.
class Measurement {
public:
    /// Loads A and B onto the analysis' back end. Throws MemoryError if they do not fit.
    Measurement(std::shared_ptr<const Analysis> analysis, const Progress& progress);

    const Analysis& analysis() const { return *m_analysis; }

    /// Computes C̃ and measures its error.
    MeasuredError multiply(double threshold, const Progress& progress, const Epilogue& epilogue = {});

    /// The error that remains with every product valid. Replaces the last C̃.
    MeasuredError roundingFloor(const Progress& progress);

    /// A view of the last C̃, for writing it to a file. Good while this object lives and computes nothing else.
    SourcePtr result() const;

    /// The points come in the order of the targets.
    Sweep sweep(std::span<const double> targetRatios, const Progress& progress);

    /// Medians after a warm-up.
    Benchmark bench(std::span<const double> targetRatios, const Progress& progress);

private:
    MeasuredError errorOfResult(const Progress& progress);

    std::shared_ptr<const Analysis> m_analysis;
    std::unique_ptr<Multiplier> m_multiplier;
};

} // namespace spamm
