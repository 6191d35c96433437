#pragma once

#include "compute/cuda/kernels/common.cuh"
#include "compute/cuda/kernels/schedule/schedule.h"

namespace spamm::cuda {

/// The mask of one listed step. Each strip has a byte for each slice, the first slice lowest.
template <typename Layout>
struct alignas(16) StepMask {
    using Strip = std::conditional_t<Layout::slicesPerStep == 4, std::uint32_t, std::uint16_t>;
    static_assert(sizeof(Strip) == Layout::slicesPerStep);

    static constexpr unsigned fullStrip = static_cast<Strip>(-1);

    Strip strips[Layout::patches][blocksPerPatchEdge];
};

/// One load of A and B, as a job lists it. It has the Halves of each patch, negative where the mask leaves one
/// out.
template <typename Layout>
struct alignas(16) Step {
    StepMask<Layout> mask;
    int a[2 * Layout::layout.patchRows()];
    int b[2 * Layout::layout.patchCols()];
};

} // namespace spamm::cuda
