#pragma once

#include "compute/io/structure/open_structure.h"
#include "compute/lab/prepared.h"
#include "compute/lab/studies/survey/decay.h"

namespace spamm {

/// Where the rows of A lie, and how its entries fall with distance.
struct Space : OpenedStructure {
    std::vector<DecayPoint> decay; ///< Empty unless A is square.
};

using SpacePtr = std::shared_ptr<const Space>;

/// The structure's file, or else A if that is a generator with a structure of its own. Empty where there is none.
std::string structureSourceOf(const ProblemSettings& problem, const std::string& file);

/// Throws InputError.
SpacePtr spaceOf(const std::string& structureSource, const MatrixSource& a, const Progress& progress);

} // namespace spamm
