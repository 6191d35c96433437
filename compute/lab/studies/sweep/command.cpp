#include "compute/lab/studies/sweep/sweep.h"

#include "compute/lab/studies/shared.h"

#include <fmt/format.h>

#include <chrono>

namespace spamm {
namespace {

constexpr Index defaultPoints = 16;

void checkTargets(const Request& request)
{
    if (request.parameters.contains("ratios") && request.parameters.contains("points")) {
        throw InputError("give only one of --ratios and --points");
    }
}

void traceErrors(Prepared& prepared, Record& record, const Progress& progress)
{
    const Analysis& analysis = *prepared.analysis();
    const std::vector<double> targets =
        record.request.numbers("ratios", analysis.spacedTargets(record.request.count("points", defaultPoints)));

    const auto start = std::chrono::steady_clock::now();
    const Sweep sweep = sweepOf(prepared.measurement(progress), analysis.ratioCurve(targets, progress), progress);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

    report(sweep, record);
    record.add({{"seconds", "time of the sweep", elapsed.count(), Unit::Seconds}});
    if (record.request.wanted.forRecord) {
        record.add({{"rounding_floor", "rounding floor (estimate)", prepared.roundingFloor(Measure::Probe, progress)}});
    }
}

} // namespace

/// Finds a Sweep.
StudyDefinition sweepStudy()
{
    return {.name = "sweep",
            .summary = "Trace the skipping error and its bound against the target ratio",
            .takesLists = true,
            .parameters = {ratiosParameter("The target ratios"),
                           pointsParameter(
                               fmt::format("Or so many targets, spaced logarithmically (default: {})", defaultPoints))},
            .csvHelp = "Write the points, as CSV",
            .check = checkTargets,
            .run = traceErrors};
}

} // namespace spamm
