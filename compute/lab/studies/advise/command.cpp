#include "compute/lab/commands/advise.h"

#include "compute/lab/command_text.h"
#include "compute/lab/commands/shared.h"

#include <fmt/format.h>

namespace spamm {
namespace {

Table tableOf(std::string name, std::span<const Candidate> candidates, std::optional<double> denseSeconds)
{
    Table table(std::move(name), {{"method", "method"},
                                  {"tile", "tile"},
                                  {"precision", "precision"},
                                  {"reorder", "reorder"},
                                  {"symmetric", "one triangle"},
                                  {"threshold", "threshold"},
                                  {"valid_ratio", "valid ratio", Unit::Percent},
                                  {"seconds", "time", Unit::Seconds},
                                  {"speedup", denseSeconds ? "over dense" : "", Unit::Times},
                                  {"error_relative", "relative error (estimate)"}});
    for (const Candidate& one : candidates) {
        table.add({one.tile ? "spamm" : "dense", one.tile ? Value(edgeOf(*one.tile)) : none,
                   std::string(nameOf(one.precision)), one.reorder, one.symmetric, one.tile ? one.threshold : none,
                   one.tile ? one.validRatio : none, one.seconds, denseSeconds ? *denseSeconds / one.seconds : none,
                   one.errorRelative});
    }
    return table;
}

std::string commandFor(const Candidate& candidate, ProblemSettings problem)
{
    problem.tile = candidate.tile.value_or(problem.tile);
    problem.precision = candidate.precision;
    problem.reorder = candidate.reorder;
    problem.symmetric = candidate.symmetric;
    return commandOf({problem.layer ? "conv" : "multiply", problem, Cut::threshold(candidate.threshold)});
}

void advise(Prepared& prepared, Record& record, const Progress& progress)
{
    const Analysis& given = *prepared.given();
    const Advice advice = adviceFor(given, record.request.cut.value_or(Cut{}).value, progress);
    const std::optional<double> denseSeconds = advice.denseSeconds();
    const bool denseWins = advice.candidates.front().isDense();
    record.add(
        {{"a", "A", given.problem().a->name()},
         {"b", "B", given.problem().b->name()},
         {"backend", "back end", std::string(nameOf(given.device().kind()))},
         {"device", "device", advice.device},
         {"error_aim", "aim for the relative error", advice.aim},
         {"dense_library", "fastest dense product", advice.denseLibrary},
         {"dense_seconds", "time of dense product", denseSeconds, Unit::Seconds},
         {"reorder_seconds", advice.reorderSeconds ? "finding the order, once" : "", advice.reorderSeconds,
          Unit::Seconds},
         {"command", denseWins ? "fastest SpAMM" : "run", commandFor(advice.fastestSpamm(), record.request.problem)}});
    if (denseWins) {
        record.notes.push_back(
            fmt::format("dense wins: at this error, {} is faster than any SpAMM setting tried", advice.denseLibrary));
    }
    noteOnBaseline(denseSeconds, record);
    record.objects.push_back(tableOf("best", std::span(advice.candidates).first(1), denseSeconds));
    record.csv = record.tables.emplace_back(candidatesTable(advice));
    record.findings = advice;
}

} // namespace

Table candidatesTable(const Advice& advice)
{
    return tableOf("candidates", advice.candidates, advice.denseSeconds());
}

/// Finds an Advice.
StudyDefinition adviseStudy()
{
    return {.name = "advise",
            .summary = "Find the fastest tile size, precision, order and symmetry for a relative error",
            .details = "It times the settings that the norm maps give a chance, beside the dense product. Example:\n"
                       "  spamm advise water:cells=2 --error 1e-6",
            .reach = Reach::NormMaps,
            .cut = CutUse::Optional,
            .choosesSettings = true,
            .csvHelp = "Write the candidates, as CSV",
            .check = requireErrorAim,
            .run = advise};
}

} // namespace spamm
