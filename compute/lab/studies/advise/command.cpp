#include "compute/lab/arguments/command_text.h"
#include "compute/lab/studies/advise/advice.h"
#include "compute/lab/studies/iterations/method_advice.h"
#include "compute/lab/studies/shared.h"

namespace spamm {
namespace {

void advise(Prepared& prepared, Record& record, const Progress& progress)
{
    if (!record.request.parameters.empty()) {
        adviseOnMethod(prepared, record, progress);
        return;
    }
    const Analysis& given = *prepared.given();
    const Advice advice = adviceFor(given, record.request.cut.value_or(Cut{}).value, progress);
    record.add({{"a", "A", given.problem().a->name()},
                {"b", "B", given.problem().b->name()},
                {"backend", "back end", std::string(nameOf(given.device().kind()))}});
    report(advice, record);
    const Candidate& best = advice.fastestSpamm();
    const std::optional<double> rival = advice.rivalSeconds();
    const std::optional<Index> products =
        rival ? productsToPayOff(advice.onceSeconds(best), *rival, best.seconds) : std::nullopt;
    record.add({{"once_seconds", "", advice.onceSeconds(best), Unit::Seconds},
                {"pays_off_after", "", products ? Value(*products) : Value()}});
    record.add({{"command", products || !rival ? "run" : "fastest SpAMM",
                 commandOf({"multiply", best.appliedTo(record.request.problem), Cut::threshold(best.threshold)})}});
    if (rival) {
        record.add({{"verdict", "verdict", advice.verdict()}});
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
