#pragma once

#include "compute/cuda/kernels/mixed/views.h"

#include <cuda_runtime_api.h>

#include <optional>

// Before a mixed matrix is computed, its jobs are listed; afterwards, its links.
namespace spamm::cuda::mixed {

/// Each array has room for twice the records.
struct SortSpace {
    // NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot use std::array
    std::uint64_t* keys[2] = {};
    int* values[2] = {};
    // NOLINTEND(modernize-avoid-c-arrays)
    std::byte* scratch = nullptr;
    Index scratchBytes = 0;
};

Index sortScratchBytes(Index records);

/// A row of the result is marked in shared memory.
inline constexpr Index mostPatchesAcross = Index{1} << 18;

/// Finds the patches that the formula may reach, by the largest norms of the factors' patches. `count` starts at zero.
/// If it ends above the room, some are missing.
void launchFindJobs(const Formula& formula, const Target& target, const SortSpace& space, Index room,
                    unsigned long long* count, cudaStream_t stream);

/// The patches that a small result may have in the formula's rows, or none for a large one. A job for each takes less
/// time than finding out which are needed, since the host would have to wait for that.
std::optional<Index> jobsIfSmall(const Formula& formula, const Target& target);

/// Puts those that were found, or all of a small result, in an order in which neighbours share their operands. Marks
/// them as not done.
void launchDescribeJobs(const Formula& formula, const Target& target, const SortSpace& space, int count, Job* jobs,
                        cudaStream_t stream);

/// Links the records that keep a tile: first the rows, then those of the transpose, unless that is the same.
void launchLinking(const Target& target, const SortSpace& space, int records, int* starts, Link* links,
                   cudaStream_t stream);

inline constexpr int partialTallies = 128;

/// The tally of all records is the sum of the partial ones.
void launchTallying(const Record* records, int count, Tally* partials, cudaStream_t stream);

} // namespace spamm::cuda::mixed
