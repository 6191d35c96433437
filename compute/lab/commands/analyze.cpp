#include "compute/lab/commands/shared.h"

namespace spamm {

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
