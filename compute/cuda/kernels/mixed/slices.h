#pragma once

#include "compute/cuda/kernels/mixed/views.h"

#include <cuda_runtime_api.h>

// A slice is a column of four tiles of a patch, as Hopper's tensor cores read it. All slices of a matrix have one
// scale, so that their products add up without leaving the tensor cores.
namespace spamm::cuda::mixed {

inline constexpr int sliceBytes = tilesAcross * planeBytes;

/// Those of a patch, one behind the other.
struct SliceRun {
    int first = 0;
    unsigned parts = 0; ///< A bit for each column that has heads, and then for each that has tails.
};

#ifdef __CUDACC__
/// The number of the slice for one of the bits, or −1.
__device__ inline int sliceOf(const SliceRun& run, int part)
{
    return (run.parts >> part & 1U) != 0 ? run.first + __popc(run.parts & ((1U << part) - 1)) : -1;
}
#endif

struct alignas(16) SlicedPatch {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): device code cannot use std::array
    float norms[tilesAcross][tilesAcross]; ///< Of each column's tiles, scaled.
    SliceRun run;
};

/// Of the left factor, or of the transpose of the right one.
struct Slices {
    static constexpr int largestExponent = 14;

    Rows rows;
    Index patchRows = 0;
    int exponent = 0;               ///< Of the scale, which gives the largest norm the exponent above.
    SlicedPatch* patches = nullptr; ///< As a Link numbers them.
    std::byte* entries = nullptr;
};

/// How two patches are multiplied. A step takes a slice of each, and so all 16 pairs of their tiles.
struct SliceSteps {
    SliceRun left;
    SliceRun right;
    unsigned steps = 0; ///< A bit for each column of tails times heads, of heads times tails, and of heads times heads.
};

struct SliceProduct {
    Formula formula;
    Slices left;
    Slices right;
    bool isSymmetric = false;
    const Job* jobs = nullptr;
    SliceSteps* steps = nullptr; ///< For each link that the head start has taken.

    SPAMM_HOST_DEVICE SliceSteps* stepsOf(int job) const
    {
        return steps + Index{job - formula.headStart.firstJob} * formula.headStart.wordsEach * 32;
    }
};

/// Fills in the patches. `count` starts at zero, and counts the slices.
void launchDescribeSlices(const Slices& slices, int* count, cudaStream_t stream);

/// Then fills in the entries.
void launchFillSlices(const Slices& slices, cudaStream_t stream);

/// Adds to `saved` what slices would save in every `stride`-th job, counted in products of two heads.
void launchWeighSlices(const SliceProduct& product, int jobs, int stride, unsigned long long* saved,
                       cudaStream_t stream);

/// Fills in the steps, and all of the head start but its sums, for so many jobs.
void launchListSteps(const SliceProduct& product, int jobs, cudaStream_t stream);

} // namespace spamm::cuda::mixed

namespace spamm::cuda::hopper {

/// Then computes the sums. `ticket` starts at zero.
void launchSliceProduct(const mixed::SliceProduct& product, int jobs, int* ticket, unsigned threadBlocks,
                        cudaStream_t stream);

} // namespace spamm::cuda::hopper
