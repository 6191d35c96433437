#include "compute/cuda/measuring/exact_comparison.h"

#include "compute/cuda/kernels/measuring/compare.h"

#include <cmath>

namespace spamm::cuda {
namespace {

std::vector<Index> firstItemsOf(const PatchMatrix& approx, const PatchMatrix& exact, const Interval& patchRows,
                                const Stream& stream)
{
    const std::vector<PatchRow> ofApprox = stream.download(approx.patchRows.data() + patchRows.first, patchRows.count);
    const std::vector<PatchRow> ofExact = stream.download(exact.patchRows.data() + patchRows.first, patchRows.count);
    std::vector<Index> firstItems{0};
    for (Index row = 0; row < patchRows.count; ++row) {
        firstItems.push_back(firstItems.back() + ofApprox[row].count + ofExact[row].count);
    }
    return firstItems;
}

/// For the items of one row of patches, whose first tile row is `rows.front()`.
void addTileErrors(std::span<const ComparedPatch> patches, const double* squaresOfTiles, Index side,
                   std::span<RowCells<double>> rows)
{
    for (const ComparedPatch& patch : patches) {
        for (Index tile = 0; tile < side * side && patch.sums.squaredError != 0.0; ++tile) {
            if (squaresOfTiles[tile] != 0.0) {
                rows[tile / side].add(patch.col * side + tile % side, std::sqrt(squaresOfTiles[tile]));
            }
        }
        squaresOfTiles += side * side;
    }
}

} // namespace

ErrorSums compareWithExact(const PatchMatrix& approx, const PatchMatrix& exact, const Block& region,
                           std::span<RowCells<double>> tileErrors)
{
    const Stream stream(exact.device);
    const TileSize tile = exact.shape.tile;
    const Interval patchRows{region.row / patchEdge, ceilDiv(region.rows, patchEdge)};
    const std::vector<Index> firstItems = firstItemsOf(approx, exact, patchRows, stream);
    const Index items = firstItems.back();
    if (items == 0) {
        return {};
    }
    const Index squareCount = tileErrors.empty() ? 0 : items * tilesPerPatch(tile);
    const DeviceArray<Index> deviceFirstItems = stream.upload<Index>(firstItems);
    const DeviceArray<ComparedPatch> devicePatches(items);
    const DeviceArray<double> deviceSquares(squareCount);
    launchCompare({approx.view(),
                   exact.view(),
                   tile,
                   patchRows,
                   {region.col / patchEdge, ceilDiv(region.cols, patchEdge)},
                   deviceFirstItems.data(),
                   items,
                   devicePatches.data(),
                   squareCount == 0 ? nullptr : deviceSquares.data()},
                  approx.shape.precision, stream.get());

    const std::vector<ComparedPatch> patches = stream.download(devicePatches.data(), items);
    if (squareCount > 0) {
        const std::vector<double> squares = stream.download(deviceSquares.data(), squareCount);
        const Index side = tilesPerPatchEdge(tile);
        parallelFor(patchRows.count, [&](Index row) {
            addTileErrors(std::span(patches).subspan(firstItems[row], firstItems[row + 1] - firstItems[row]),
                          squares.data() + firstItems[row] * side * side, side,
                          tileErrors.subspan((patchRows.first + row) * side));
        });
    }
    ErrorSums sums;
    for (const ComparedPatch& patch : patches) {
        sums.add(patch.sums);
    }
    return sums;
}

} // namespace spamm::cuda
