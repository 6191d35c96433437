#pragma once

#include "compute/lab/record.h"
#include "compute/lab/studies/study_list.h"
#include "compute/mpi/ranks.h"

namespace spamm {

bool runsOnRanks(const StudyDefinition& study);

/// As run(), on all ranks together. Its matrices are each rank's share, and only rank 0 gets what a saved record needs.
Record runOnRanks(const Request& request, const mpi::RanksPtr& ranks, const Progress& progress);

/// Whether it is an iteration that names several devices.
bool needsRankForEachDevice(const Request& request);

/// Runs the work on a rank for each device of such a request, as threads of this process.
void onRankForEachDevice(const Request& request, const std::function<void(const mpi::RanksPtr&)>& work);

} // namespace spamm
