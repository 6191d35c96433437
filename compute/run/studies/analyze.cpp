#include "compute/run/studies/shared.h"

#include <fmt/format.h>

#include <limits>

namespace spamm {
namespace {

/// Without stage 3, the floor can only be estimated from the norm maps.
void warnIfBelowEstimatedFloor(Prepared& prepared, Record& record, const Progress& progress)
{
    const std::optional<double> most = maxErrorOf(record.request);
    if (!most) {
        return;
    }
    // With every product skipped, the error bound is a bound on the norm of the product.
    const Cut nothing = Cut::threshold(std::numeric_limits<double>::max());
    const Precision precision = record.request.problem.precision;
    const double floor =
        unitRoundoff(precision) * prepared.analysis()->evaluate(nothing, CutMaps::None, progress).summary.errorBound;
    if (*most < floor) {
        record.warnings.push_back(
            fmt::format("--max-error {:g} limits the skipping error only, and may be below the rounding floor of {}, "
                        "which can reach {:.1g} here; 'spamm multiply' measures it",
                        *most, nameOf(precision), floor));
    }
}

} // namespace

/// All that it finds is Record::cut.
StudyDefinition analyzeStudy()
{
    return {.name = "analyze",
            .summary = "Find the threshold, the workload and the error bound, without multiplying",
            .reach = Reach::NormMaps,
            .cut = CutUse::Required,
            .run = warnIfBelowEstimatedFloor};
}

} // namespace spamm
