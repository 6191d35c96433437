#pragma once

#include "compute/cuda/kernels/common.cuh"
#include "compute/cuda/kernels/schedule.h"

namespace spamm::cuda {

/// The mask of one listed step. Each strip has a byte for each slice, the first slice lowest.
template <StepLists Lists>
struct alignas(16) StepMask {
    using Strip = std::conditional_t<slicesPerStep(Lists) == 4, std::uint32_t, std::uint16_t>;

    Strip strips[blocksPerPatchEdge];
};

static_assert(sizeof(StepMask<StepLists::RowStrips>) == stepMaskBytes(StepLists::RowStrips));
static_assert(sizeof(StepMask<StepLists::ColumnStrips>) == stepMaskBytes(StepLists::ColumnStrips));

} // namespace spamm::cuda
