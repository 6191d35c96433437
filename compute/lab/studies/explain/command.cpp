#include "compute/lab/studies/explain/explanation.h"
#include "compute/lab/studies/shared.h"

namespace spamm {

/// Finds an Explanation, which its listener hears before other settings are tried.
StudyDefinition explainStudy()
{
    return {.name = "explain",
            .summary = "Say where the gain comes from, where the time goes, and what to try next",
            .details = "It times this product, and then other settings at the same relative error. Example:\n"
                       "  spamm explain kernel:n=4096 --error 1e-6",
            .cut = CutUse::Required,
            .csvHelp = "Write the findings, as CSV",
            .run = [](Prepared& prepared, Record& record, const Progress& progress) {
                report(
                    explanationOf(prepared, record.request, record.cut.summary, hearer<Explanation>(record), progress),
                    record);
            }};
}

} // namespace spamm
