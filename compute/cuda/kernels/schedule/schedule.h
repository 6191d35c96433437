#pragma once

#include "compute/cuda/kernels/split/evenness.h"
#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

namespace spamm::cuda {

/// How a kernel wants its work. A job is one patch, or two neighbours that share an operand. Most kernels walk a
/// list of the job's steps that have any work, a step being one load of A and B.
struct JobLayout {
    int slicesPerStep = 0;  ///< 0 for the kernels that get pairs of patches, and find the steps themselves.
    int patches = 1;        ///< Along the strips.
    bool byColumns = false; ///< Masks are given for strips of 16 columns rather than of 16 rows.

    bool operator==(const JobLayout&) const = default;

    SPAMM_HOST_DEVICE constexpr int patchRows() const { return byColumns ? patches : 1; }
    SPAMM_HOST_DEVICE constexpr int patchCols() const { return byColumns ? 1 : patches; }

    /// Of an item in a job's list: a Step, or for the other kernels a PatchPair.
    SPAMM_HOST_DEVICE constexpr Index stepBytes() const
    {
        const int maskBytes = patches * blocksPerPatchEdge * slicesPerStep;
        return slicesPerStep == 0 ? 8 : roundUp(maskBytes + 8 * (patches + 1), 16);
    }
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

struct alignas(16) Job {
    Quarters first; ///< Where its patches of C go.
    Quarters second;
    Index firstStep = 0;
    int steps = 0;
    int record = 0; ///< Of its first patch, in C.
};

/// A rectangle of jobs that are started together, because they share rows of A and columns of B in the cache. C gets
/// a record for every patch of every group that may have work, so that its rows follow from the list of groups.
struct alignas(16) Group {
    int band = 0; ///< Its row among the groups.
    int col = 0;
    int firstOfBand = 0; ///< In the list of groups.
    int countOfBand = 0;
};

/// How the rows of C that are computed fall into groups.
struct GroupGrid {
    int firstPatchRow = 0;
    int endPatchRow = 0;
    int height = 1; ///< Of a group, in jobs.
    int width = 1;
    int bands = 0;
    int across = 0;
    bool isListed = false; ///< Only the groups that may have work get their steps listed. Otherwise all do.

    SPAMM_HOST_DEVICE int jobsPerGroup() const { return height * width; }
};

/// What the scheduling has asked for, which may be more than there is room for. Then no job is started, and the host
/// tries again with more. So a product in buffers that are large enough never waits for the host.
struct Counters {
    unsigned long long groups = 0; ///< Where they are listed.
    unsigned long long steps = 0;
    unsigned long long slots = 0;
    unsigned long long validProducts = 0;
    int jobs = 0;   ///< Those to start.
    int ticket = 0; ///< The next of them. The host reads it for progress, and raises it to cancel.
    int correctionJobs = 0;
};

struct Schedule {
    JobLayout layout;
    GroupGrid grid;
    double threshold = 0.0;      ///< Positive.
    bool fillsEveryTile = false; ///< Jobs without work are started too, to clear a borrowed result.
    bool upperTriangle = false;  ///< Jobs below the diagonal are left out.
    bool isChained = false;      ///< On Hopper: each kernel starts while the one before it still runs.
    Premise premise = {};

    Index roomForGroups = 0;
    Index roomForSteps = 0;
    Index roomForSlots = 0;

    Counters* counters = nullptr; ///< Zero at the start.
    Group* groups = nullptr;
    int* weights = nullptr; ///< Of each job of each group; 0 if it is not started.
    Job* listed = nullptr;  ///< Likewise.
    Job* ordered = nullptr; ///< In the order in which to start them.
    std::byte* steps = nullptr;

    SPAMM_HOST_DEVICE Index roomForJobs() const { return roomForGroups * grid.jobsPerGroup(); }

    SPAMM_HOST_DEVICE Index groupCount(const Counters& asked) const
    {
        return grid.isListed ? static_cast<Index>(asked.groups) : Index{grid.bands} * grid.across;
    }

    SPAMM_HOST_DEVICE bool hasRoomFor(const Counters& asked) const
    {
        const auto stepCount = static_cast<Index>(asked.steps);
        const auto slots = static_cast<Index>(asked.slots);
        return groupCount(asked) <= roomForGroups && stepCount <= roomForSteps && slots <= roomForSlots;
    }
};

/// The most groups side by side that can be listed.
inline constexpr int mostListedAcross = 1 << 18;

/// Lists the groups in which the largest norms of two patches make a valid product.
void launchGroupListing(const Operands& operands, const Schedule& schedule, cudaStream_t stream);

/// Weighs every job, lists its steps, and writes C's records with a slot for each quarter that gets a product.
void launchStepListing(const Operands& operands, const Schedule& schedule, cudaStream_t stream);

void launchOrdering(const Schedule& schedule, cudaStream_t stream);

} // namespace spamm::cuda
