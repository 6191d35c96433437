#include "compute/lab/arguments/command_text.h"
#include "compute/lab/studies/advise/advice.h"
#include "compute/lab/studies/iterations/method_advice.h"
#include "compute/lab/studies/shared.h"

#include <fmt/format.h>

namespace spamm {
namespace {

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
    if (!record.request.parameters.empty()) {
        adviseOnMethod(prepared, record, progress);
        return;
    }
    const Analysis& given = *prepared.given();
    const Advice advice = adviceFor(given, record.request.cut.value_or(Cut{}).value, progress);
    const bool denseWins = advice.candidates.front().isDense();
    record.add({{"a", "A", given.problem().a->name()},
                {"b", "B", given.problem().b->name()},
                {"backend", "back end", std::string(nameOf(given.device().kind()))}});
    report(advice, record);
    record.add(
        {{"command", denseWins ? "fastest SpAMM" : "run", commandFor(advice.fastestSpamm(), record.request.problem)}});
    if (denseWins) {
        record.notes.push_back(
            fmt::format("dense wins: at this error, {} is faster than any SpAMM setting tried", advice.denseLibrary));
    }
    noteOnBaseline(advice.denseSeconds(), record);
    const Table& all = record.tables.back();
    record.objects.emplace_back("best", all.columns()).add({all.row(0).begin(), all.row(0).end()});
}

} // namespace

/// Finds an Advice.
StudyDefinition adviseStudy()
{
    return {.name = "advise",
            .summary = "Find the fastest tile size, precision, order and symmetry for a relative error",
            .details =
                "It times the settings that the norm maps give a chance, beside the dense product. Example:\n"
                "  spamm advise water:cells=2 --error 1e-6\n"
                "With --occupied N, A is a Fock matrix and B its overlap: it holds products against the eigensolver.",
            .reach = Reach::NormMaps,
            .cut = CutUse::Optional,
            .choosesSettings = true,
            .parameters = fillingParameters(),
            .csvHelp = "Write the candidates, as CSV",
            .check = requireErrorAim,
            .run = advise};
}

} // namespace spamm
