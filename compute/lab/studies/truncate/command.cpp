#include "compute/lab/studies/shared.h"
#include "compute/lab/studies/truncate/truncation.h"

#include <fmt/format.h>

namespace spamm {
namespace {

void checkDeltas(std::span<const double> deltas)
{
    for (const double delta : deltas) {
        if (delta < 0.0) {
            throw InputError(fmt::format("a δ must not be negative, but is {}", delta));
        }
    }
}

void compareMethods(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const Analysis& analysis = *prepared.analysis();
    const Index points = request.count("points", defaultTruncationPoints);
    const std::vector<double> deltas = request.parameters.contains("deltas")
                                           ? request.numbers("deltas")
                                           : spacedDeltas(analysis.problem(), points, progress);
    const TruncationStudy study = studyTruncation(prepared.measurement(progress), deltas,
                                                  request.numbers("ratios", analysis.spacedTargets(points)), progress);

    noteOnBaseline(study.spamm.denseSeconds, record);
    report(study, record);
}

} // namespace

/// Finds a TruncationStudy.
StudyDefinition truncateStudy()
{
    return {.name = "truncate",
            .summary = "Compare with dropping small entries and multiplying sparse matrices",
            .details =
                "The sparse library is cuSPARSE on a GPU and Eigen on the CPU. Its time leaves out the dropping;\n"
                "SpAMM's includes the norm maps. Work is the share of the dense product's multiply-adds.",
            .parameters = {{"deltas", "D,D,...", "Drop the entries of magnitude below each of these", checkDeltas},
                           ratiosParameter("SpAMM's target ratios"),
                           pointsParameter(fmt::format("Points for a list that is not given (default: {})",
                                                       defaultTruncationPoints))},
            .csvHelp = "Write the points of both methods, as CSV",
            .run = compareMethods};
}

} // namespace spamm
