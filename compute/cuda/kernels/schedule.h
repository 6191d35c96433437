#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

namespace spamm::cuda {

struct Patch {
    int row = 0;
    int col = 0;
};

/// How a kernel wants its work. A job is one patch, or two neighbours that share an operand. The Hopper kernels walk a
/// list of the job's steps that have any work, a step being one load of A and B.
struct JobLayout {
    int slicesPerStep = 0;  ///< 0 for the kernels that find their work themselves.
    int patches = 1;        ///< Along the strips.
    bool byColumns = false; ///< Masks are given for strips of 16 columns rather than of 16 rows.

    bool operator==(const JobLayout&) const = default;

    constexpr bool onHopper() const { return slicesPerStep > 0; }

    SPAMM_HOST_DEVICE constexpr int patchRows() const { return byColumns ? patches : 1; }
    SPAMM_HOST_DEVICE constexpr int patchCols() const { return byColumns ? 1 : patches; }

    /// For each patch, strip and slice, a bit for each block along the strip.
    SPAMM_HOST_DEVICE constexpr int maskBytes() const { return patches * blocksPerPatchEdge * slicesPerStep; }
};

/// A JobLayout as a type, for templates.
template <int SlicesPerStep, int Patches, bool ByColumns>
struct Jobs {
    static constexpr int slicesPerStep = SlicesPerStep;
    static constexpr int patches = Patches;
    static constexpr bool byColumns = ByColumns;
    static constexpr JobLayout layout{SlicesPerStep, Patches, ByColumns};
};

using PortableJobs = Jobs<0, 1, false>;
using HalfJobs = Jobs<4, 2, false>;
using Tf32Jobs = Jobs<2, 2, true>;
using SplitJobs = Jobs<2, 1, true>;
using Fp64Jobs = Jobs<2, 1, false>;

template <typename Layout>
SPAMM_HOST_DEVICE Patch patchOfJob(Patch first, int part)
{
    return Layout::byColumns ? Patch{first.row + part, first.col} : Patch{first.row, first.col + part};
}

struct alignas(16) Job {
    Patch patch;   ///< The first.
    int index = 0; ///< Row by row.
    int work = 0;  ///< The number of listed steps; without lists, of valid blocks.
};

struct Schedule {
    JobLayout layout;
    int jobRows = 0;
    int jobCols = 0;
    int stepsPerJob = 0; ///< The room in each job's list.

    int* work = nullptr;     ///< By the job's index.
    Job* jobs = nullptr;     ///< In the order in which to start them.
    int* ticket = nullptr;   ///< The next job. The host reads it for progress, and raises it to cancel.
    int* busyJobs = nullptr; ///< How many jobs come before the idle ones, whose whole groups have no work.
    int* stepIndices = nullptr;
    std::byte* stepMasks = nullptr;

    SPAMM_HOST_DEVICE int jobCount() const { return jobRows * jobCols; }
    SPAMM_HOST_DEVICE Index firstStepOf(int job) const { return Index{job} * stepsPerJob; }
    SPAMM_HOST_DEVICE Patch patchOf(int job) const
    {
        return {job / jobCols * layout.patchRows(), job % jobCols * layout.patchCols()};
    }
};

/// Weighs every job and lists its steps.
void launchWeighing(const NormsByDepth& norms, double threshold, const Schedule& schedule, cudaStream_t stream);

/// Orders the weighed jobs and resets the ticket.
void launchOrdering(const Schedule& schedule, cudaStream_t stream);

} // namespace spamm::cuda
