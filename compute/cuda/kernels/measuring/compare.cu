#include "compute/cuda/kernels/measuring/compare.h"

#include "compute/cuda/kernels/patch_rows.cuh"

namespace spamm::cuda {
namespace {

constexpr int threads = 128;

/// A patch of both matrices.
struct BothPatches {
    Quarters approx;
    Quarters exact;
    Index rowsLeft;
    Index colsLeft;
};

/// This lane's share of one tile.
template <typename Sum>
__device__ ErrorSums compareTile(const Comparison& comparison, const BothPatches& patch, int firstRow, int firstCol)
{
    const auto edge = static_cast<unsigned>(comparison.tile);
    const int shift = __ffs(static_cast<int>(edge)) - 1;
    ErrorSums sums;
    const int rowHalf = firstRow / quarterEdge;
    const int colHalf = firstCol / quarterEdge;
    if (patch.approx.at(rowHalf, colHalf) < 0 && patch.exact.at(rowHalf, colHalf) < 0) {
        return sums;
    }
#pragma unroll 4
    for (unsigned entry = laneIndex(); entry < edge * edge; entry += lanesPerWarp) {
        const int row = firstRow + static_cast<int>(entry >> shift);
        const int col = firstCol + static_cast<int>(entry & (edge - 1));
        const Sum* approx = entryAt<Sum>(comparison.approx.entries, patch.approx, row, col);
        const double* exact = entryAt<double>(comparison.exact.entries, patch.exact, row, col);
        const double computed = approx ? *approx : 0.0;
        const double wanted = exact ? *exact : 0.0;
        if (row < patch.rowsLeft && col < patch.colsLeft) {
            sums.add(computed, wanted);
        }
    }
    return sums;
}

/// One warp for each item.
template <typename Sum>
__global__ void compare(const __grid_constant__ Comparison comparison)
{
    const Index item = globalThreadIndex() / lanesPerWarp;
    if (item >= comparison.items) {
        return;
    }
    const MatrixView& approx = comparison.approx;
    const MatrixView& exact = comparison.exact;
    const Index rowInRegion = partitionPoint(Index{0}, comparison.patchRows.count,
                                             [&](Index row) { return comparison.firstItems[row + 1] <= item; });
    const Index row = comparison.patchRows.first + rowInRegion;
    const MergedPatches records = mergedAt(approx.patches, approx.patchRows[row], exact.patches, exact.patchRows[row],
                                           static_cast<int>(item - comparison.firstItems[rowInRegion]));
    const PatchRecord none{.col = -1};
    const PatchRecord ofApprox = records.first < 0 ? none : approx.patches[records.first];
    const PatchRecord ofExact = records.second < 0 ? none : exact.patches[records.second];
    const int col = max(ofApprox.col, ofExact.col);

    ComparedPatch compared;
    if (col >= comparison.patchCols.first && col < comparison.patchCols.end()) {
        const BothPatches patch{ofApprox.quarters, ofExact.quarters, exact.rows - row * patchEdge,
                                exact.cols - Index{col} * patchEdge};
        const int tilesPerEdge = tilesPerPatchEdge(comparison.tile);
        const int edge = static_cast<int>(comparison.tile);
        ErrorSums sums;
        for (int tile = 0; tile < tilesPerEdge * tilesPerEdge; ++tile) {
            const ErrorSums ofTile =
                compareTile<Sum>(comparison, patch, tile / tilesPerEdge * edge, tile % tilesPerEdge * edge);
            sums.add(ofTile);
            if (const double squares = warpSum(ofTile.squaredError); comparison.squaresOfTiles && laneIndex() == 0) {
                comparison.squaresOfTiles[item * tilesPerEdge * tilesPerEdge + tile] = squares;
            }
        }
        compared = {{warpSum(sums.squaredError), warpSum(sums.absoluteError), warpMax(sums.largestError),
                     warpSum(sums.squaredExact), warpSum(sums.squaredApprox)},
                    col};
    }
    if (laneIndex() == 0) {
        comparison.patches[item] = compared;
    }
}

} // namespace

void launchCompare(const Comparison& comparison, Precision precision, cudaStream_t stream)
{
    withResultType(precision, [&]<typename Sum>(Sum) {
        compare<Sum><<<gridFor(comparison.items * lanesPerWarp, threads), threads, 0, stream>>>(comparison);
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
