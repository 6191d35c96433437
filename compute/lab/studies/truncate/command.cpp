#include "compute/lab/commands/shared.h"
#include "compute/lab/studies/truncation.h"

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

Table truncationTable(const TruncationStudy& study)
{
    Table table("truncation", {{"delta", "truncation at δ"},
                               {"kept_a", "kept of A"},
                               {"dropped_a", "dropped of A"},
                               {"kept_b", "kept of B"},
                               {"dropped_b", "dropped of B"},
                               {"nonzero_ratio", "non-zero", Unit::Percent},
                               {"work_ratio", "work", Unit::Percent},
                               {"seconds", "time", Unit::Seconds},
                               {"error_frobenius"},
                               {"error_relative", "relative error"},
                               {"status", "status"}});
    for (const TruncationPoint& point : study.points) {
        const std::optional<TruncatedProduct>& product = point.product;
        table.add({point.delta, point.a.kept, point.a.dropped, point.b.kept, point.b.dropped, point.nonzeroRatio,
                   point.workRatio, product ? product->seconds : none, product ? product->errorFrobenius : none,
                   product ? product->errorRelative : none, std::string(statusOf(point))});
    }
    return table;
}

Table spammTable(const TruncationStudy& study)
{
    Table table("spamm", {{"target_ratio", "SpAMM at target ratio", Unit::Percent},
                          {"work_ratio", "work", Unit::Percent},
                          {"seconds", "time", Unit::Seconds},
                          {"error_relative", "relative error"}});
    for (const BenchPoint& point : study.spamm.points) {
        table.add({point.targetRatio, point.validRatio, point.seconds, point.errorRelative});
    }
    return table;
}

/// A row for each point of either method.
Table bothMethods(const TruncationStudy& study)
{
    std::vector<Column> columns;
    for (const char* key : {"method", "status", "work_ratio", "seconds", "error_relative", "target_ratio", "delta",
                            "kept_a", "dropped_a", "kept_b", "dropped_b", "nonzero_ratio"}) {
        columns.push_back({key});
    }
    Table table("methods", columns);
    for (const TruncationPoint& point : study.points) {
        const std::optional<TruncatedProduct>& product = point.product;
        table.add({"truncation", std::string(statusOf(point)), point.workRatio, product ? product->seconds : none,
                   product ? product->errorRelative : none, none, point.delta, point.a.kept, point.a.dropped,
                   point.b.kept, point.b.dropped, point.nonzeroRatio});
    }
    for (const BenchPoint& point : study.spamm.points) {
        table.add({"spamm", "ok", point.validRatio, point.seconds, point.errorRelative, point.targetRatio, none, none,
                   none, none, none, none});
    }
    return table;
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

    record.add({{"sparse_library", "sparse library", study.library},
                {"dense_library", "fastest dense product", study.spamm.denseLibrary},
                {"dense_seconds", "time of dense product", study.spamm.denseSeconds, Unit::Seconds}});
    noteOnBaseline(study.spamm.denseSeconds, record);
    record.tables = {truncationTable(study), spammTable(study)};
    record.csv = bothMethods(study);
    record.findings = study;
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
