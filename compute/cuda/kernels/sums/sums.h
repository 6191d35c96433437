#pragma once

#include "compute/cuda/kernels/views.h"
#include "compute/device/combination.h"

#include <cuda_runtime_api.h>

#include <cstdint>

// Arithmetic that goes patch by patch, on square matrices in fp32 or fp64.
namespace spamm::cuda {

/// One that is left out has no patches.
struct TermView {
    MatrixView matrix;
    bool isDouble = false;
    double factor = 1.0;
    Reading reading = Reading::AsItIs;

    /// The most patches of the sum that it reaches.
    SPAMM_HOST_DEVICE Index reach() const { return matrix.patchCount * (reading == Reading::UpperMirrored ? 2 : 1); }
};

struct SumView {
    TermView first;
    TermView second;
    double identity = 0.0;
    double drop = 0.0;
    TileSize tile = TileSize::T32;

    /// Of patches along a side.
    SPAMM_HOST_DEVICE Index side() const { return ceilDiv(first.matrix.rows, patchEdge); }

    /// With the diagonal, and one that is no patch.
    SPAMM_HOST_DEVICE Index keyCount() const { return first.reach() + second.reach() + side() + 1; }
};

/// A patch's row times the side, plus its column.
using PatchKey = std::uint64_t;

/// Each array has room for SumView::keyCount() keys.
struct KeyBuffers {
    PatchKey* keys = nullptr;
    PatchKey* spare = nullptr;
    int* count = nullptr;
    std::byte* scratch = nullptr;
};

Index patternScratchBytes(const SumView& sum);

/// Leaves the keys of the sum's patches in `keys`, ascending. Their count includes a last one that is no patch.
void launchSumPattern(const SumView& sum, const KeyBuffers& buffers, cudaStream_t stream);

/// Of one patch of the sum.
struct SumTally {
    Index keptTiles = 0;
    double squaredNorm = 0.0;
    double squaredDropped = 0.0;
    double trace = 0.0;
};

/// Fills in all of the result, whose counts are those of the keys and of the slots that there is room for. `slotsTaken`
/// starts at zero. If it ends above the room, entries are missing.
void launchSum(const SumView& sum, const PatchKey* keys, const MatrixView& result, Precision precision, int* slotsTaken,
               SumTally* tallies, cudaStream_t stream);

/// For each record of the first matrix, the sum of its entries times those of the second. Factors and readings are
/// ignored.
void launchInnerProducts(const TermView& first, const TermView& second, double* ofPatches, cudaStream_t stream);

} // namespace spamm::cuda
