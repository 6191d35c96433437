#include "compute/lab/studies/sweep.h"

#include "compute/lab/commands/shared.h"

#include <fmt/format.h>

#include <chrono>

namespace spamm {
namespace {

constexpr Index defaultPoints = 16;

Table tableOf(const Sweep& sweep)
{
    Table table("points", {{"target_ratio", "target ratio", Unit::Percent},
                           {"threshold", "threshold"},
                           {"valid_products", "valid products"},
                           {"valid_ratio", "valid ratio", Unit::Percent},
                           {"error_bound", "skipping-error bound"},
                           {"skipping_error", "skipping error"}});
    for (const SweepPoint& point : sweep.points) {
        const CutSummary& cut = point.cut.summary;
        table.add({point.cut.targetRatio, cut.threshold, cut.validProducts, cut.validRatio, cut.errorBound,
                   point.skippingError});
    }
    return table;
}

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

    record.add({{"norm_exact", "norm of exact product", sweep.normExact},
                {"seconds", "time of the sweep", elapsed.count(), Unit::Seconds}});
    if (record.request.wanted.forRecord) {
        record.add({{"rounding_floor", "rounding floor (estimate)", prepared.roundingFloor(Measure::Probe, progress)}});
    }
    record.csv = record.tables.emplace_back(tableOf(sweep));
    record.findings = sweep;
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
