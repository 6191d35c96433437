#pragma once

#include "compute/lab/record.h"
#include "compute/lab/studies/study_list.h"
#include "compute/mpi/ranks.h"

namespace spamm {

bool runsOnRanks(const StudyDefinition& study);

/// As run(), on all ranks together. Its matrices and maps are each rank's share, and only rank 0 gets the structure.
Record runOnRanks(const Request& request, const mpi::RanksPtr& ranks, const Progress& progress);

/// Empty where ranks can do what it asks.
std::optional<std::string> whyNotOnRanks(const Request& request);

/// Runs the work on a rank for each device of the request, as threads of this process.
void onRankForEachDevice(const Request& request, const std::function<void(const mpi::RanksPtr&)>& work);

} // namespace spamm
