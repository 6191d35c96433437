#include "compute/lab/studies/shared.h"

namespace spamm {

/// All that it finds is Record::cut.
StudyDefinition analyzeStudy()
{
    return {.name = "analyze",
            .summary = "Find the threshold, the workload and the error bound, without multiplying",
            .reach = Reach::NormMaps,
            .cut = CutUse::Required,
            .run = [](Prepared& prepared, Record& record, const Progress& progress) {
                warnIfBelowEstimatedFloor(*prepared.analysis(), record.request.cut.value_or(Cut()), record, progress);
            }};
}

} // namespace spamm
