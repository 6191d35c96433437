#pragma once

#include "compute/lab/record.h"
#include "compute/lab/studies/study_list.h"
#include "compute/mpi/ranks.h"

namespace spamm {

bool runsOnRanks(const StudyDefinition& study);

/// As run(), on all ranks together. Its matrices are each rank's share, and only rank 0 gets what a saved record needs.
Record runOnRanks(const Request& request, const mpi::RanksPtr& ranks, const Progress& progress);

} // namespace spamm
