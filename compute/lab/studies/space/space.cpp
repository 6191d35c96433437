#include "compute/lab/studies/space/space.h"

namespace spamm {

std::string structureSourceOf(const ProblemSettings& problem, const std::string& file)
{
    if (problem.layer) {
        return {};
    }
    return file.empty() && bringsStructure(problem.a.text) ? problem.a.text : file;
}

SpacePtr spaceOf(const std::string& structureSource, const MatrixSource& a, const Progress& progress)
{
    progress.report("Placing the rows", 0.0);
    auto space = std::make_shared<Space>(Space{openStructure(structureSource, a.rows(), progress), {}});
    if (a.rows() == a.cols()) {
        space->decay = decayOf(a, space->structure, progress);
    }
    return space;
}

} // namespace spamm
