#include "compute/lab/studies/study_list.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spamm {

const std::vector<StudyDefinition>& studies()
{
    static const std::vector list{
        analyzeStudy(), multiplyStudy(), sweepStudy(),    benchStudy(), adviseStudy(),      explainStudy(),
        scaleStudy(),   convStudy(),     truncateStudy(), splitStudy(), inverseRootStudy(), densityStudy(),
    };
    return list;
}

const StudyDefinition& studyNamed(std::string_view name)
{
    std::vector<std::string_view> names;
    for (const StudyDefinition& study : studies()) {
        if (study.name == name) {
            return study;
        }
        names.push_back(study.name);
    }
    throw InputError(fmt::format("unknown study '{}': choose one of {}", name, fmt::join(names, ", ")));
}

} // namespace spamm
