#pragma once

#include "compute/lab/record.h"
#include "compute/mpi/ranks.h"

namespace spamm {

// For all ranks together.

/// Each rank reads its own rows of a generator or a file. Only threads take a pipe, which the first then reads.
OpenedSource openShare(mpi::Ranks& ranks, const SourceSetting& setting, const Progress& progress);

/// The rows pass through rank 0, a few at a time.
void writeShares(mpi::Ranks& ranks, const std::filesystem::path& path, const SourcePtr& share,
                 const Progress& progress);

/// Likewise for its norm maps, which the record then lacks.
void writeRecordOfRanks(mpi::Ranks& ranks, const std::filesystem::path& path, Record& record, const Progress& progress);

} // namespace spamm
