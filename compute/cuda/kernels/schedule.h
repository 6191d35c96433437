#pragma once

#include "compute/cuda/kernels/views.h"

#include <cuda_runtime_api.h>

#include <cstdint>

namespace spamm::cuda {

struct Patch {
    int row = 0;
    int col = 0;
};

struct alignas(16) PatchJob {
    Patch patch;
    int work = 0; ///< The number of listed steps; without lists, of valid blocks.
};

/// The Hopper kernels walk a list of the steps that have any work. A step is one load of A and B.
enum class StepLists {
    None,
    RowStrips,    ///< Steps of four slices, for warps that own 16 rows of the patch.
    ColumnStrips, ///< Steps of two slices, for warps that own 16 columns.
};

SPAMM_HOST_DEVICE constexpr int slicesPerStep(StepLists lists)
{
    return lists == StepLists::RowStrips ? 4 : 2;
}

/// The bytes of a step's mask: for each strip and each slice, a bit for each block along the strip.
SPAMM_HOST_DEVICE constexpr int stepMaskBytes(StepLists lists)
{
    return blocksPerPatchEdge * slicesPerStep(lists);
}

struct Schedule {
    int patchRows = 0;
    int patchCols = 0;
    int* work = nullptr;        ///< For each patch, row by row.
    PatchJob* jobs = nullptr;   ///< The patches in the order in which to start them.
    unsigned* ticket = nullptr; ///< The next job. The host reads it for progress, and raises it to cancel.

    StepLists lists = StepLists::None;
    int stepsPerPatch = 0; ///< The room in each patch's list.
    int* stepIndices = nullptr;
    std::byte* stepMasks = nullptr;

    SPAMM_HOST_DEVICE int patchCount() const { return patchRows * patchCols; }
    SPAMM_HOST_DEVICE int indexOf(Patch patch) const { return patch.row * patchCols + patch.col; }
    SPAMM_HOST_DEVICE Index firstStepOf(Patch patch) const { return Index{indexOf(patch)} * stepsPerPatch; }
};

/// Weighs every patch, lists its steps, orders the jobs and resets the ticket.
void launchSchedule(const NormMapsView& norms, double threshold, const Schedule& schedule, cudaStream_t stream);

} // namespace spamm::cuda
