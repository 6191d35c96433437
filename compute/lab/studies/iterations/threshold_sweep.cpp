#include "compute/lab/studies/iterations/threshold_sweep.h"

#include "compute/sources/generators/generated_source.h"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

namespace spamm {
namespace {

ThresholdPoint pointOf(const Aim& aim, const IterationOutcome& outcome)
{
    ThresholdPoint point{aim.value,
                         precisionOf(outcome),
                         outcome.errorEstimate,
                         outcome.seconds,
                         std::ssize(outcome.steps),
                         0,
                         outcome.result.figures.storedTiles};
    for (const Step& step : outcome.steps) {
        point.validProducts += step.validProducts;
    }
    return point;
}

/// Times ever larger generated matrices, until one shows that the real one would take too long. They warm it up too.
bool isEigensolverQuick(const Device& device, Index size, bool hasMetric, const Progress& progress)
{
    constexpr double mostSeconds = 60.0;
    constexpr double tellingSeconds = 0.7;
    for (Index trial = std::min<Index>(size, 256); trial == std::min<Index>(size, 256) || 2 * trial <= size;
         trial *= 2) {
        const auto load = [&](double v) {
            const GeneratedSource source({.rows = trial, .cols = trial, .v = v});
            return device.load(source, device.normMap(source, TileSize::T128, Precision::Fp64, progress),
                               TileSize::T128, Precision::Fp64, progress);
        };
        const double seconds = device.diagonalise(*load(0.99), hasMetric ? load(0.9).get() : nullptr).seconds;
        // Small sizes, and the first above all, take longer than n³ says.
        const double expected = seconds * std::pow(static_cast<double>(size) / static_cast<double>(trial), 3);
        if (expected <= mostSeconds || (seconds > tellingSeconds && trial > 256)) {
            return expected <= mostSeconds;
        }
    }
    return true;
}

} // namespace

std::string FailedPoint::text() const
{
    return fmt::format("at a threshold of {:g}, {}", threshold, cause);
}

FailedPoint FailedPoint::from(const std::string& text)
{
    FailedPoint point;
    std::istringstream words(text);
    words.ignore(std::ssize(std::string_view("at a threshold of "))) >> point.threshold;
    std::getline(words.ignore(2), point.cause);
    return point;
}

ThresholdSweep sweepThresholds(const Device& device, const Iterate& iterate, std::span<const Aim> aims,
                               const DeviceMatrix& matrix, const DeviceMatrix* metric, const Progress& progress)
{
    ThresholdSweep sweep;
    const auto parts = static_cast<double>(aims.size() + 1);
    double done = 0.0;
    for (const Aim& aim : aims) {
        const auto fail = [&](const std::exception& error) { sweep.failures.push_back({aim.value, error.what()}); };
        try {
            sweep.points.push_back(pointOf(aim, iterate(aim, progress.part(done / parts, (done + 1) / parts))));
        } catch (const InputError& error) {
            fail(error);
        } catch (const MemoryError& error) {
            fail(error);
        }
        ++done;
    }
    if (sweep.points.empty()) {
        throw InputError(sweep.failures.back().text());
    }
    sweep.eigensolver = device.instruments().baselines().eigensolver();
    progress.report("Timing the dense eigensolver", done / parts);
    try {
        if (isEigensolverQuick(device, matrix.layout().rows, metric != nullptr, progress.silent())) {
            sweep.denseSeconds = device.diagonalise(matrix, metric).seconds;
        }
    } catch (const std::runtime_error& error) {
        // The points are finished, and worth more than the comparison.
        sweep.eigensolver += fmt::format(" ({})", error.what());
    }
    return sweep;
}

} // namespace spamm
