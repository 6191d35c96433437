#include "compute/mpi/needs.h"

#include "compute/core/norm.h"
#include "compute/device/mixed_limit.h"

namespace spamm::mpi {

RowBands::Duty dutyIn(const ProductOptions& options, const RowBands& bands, int rank, Index tileCol)
{
    if (!options.upperTriangle) {
        return RowBands::Duty::Always;
    }
    // For a mirror image, a GPU would add the heads and tails in another order, and so give other bits than one rank.
    if (options.precision == Precision::Mixed && !options.mayAddMore) {
        return tileCol < bands.tileRowsOf(rank).first ? RowBands::Duty::Never : RowBands::Duty::Always;
    }
    return bands.dutyOf(rank, tileCol);
}

std::vector<Need> needsOf(const RowBands& bands, int rank, const TileList& ofA)
{
    const Interval own = bands.tileRowsOf(rank);
    std::vector<Need> needs(tilesAlong(bands.rows(), bands.tile()));
    ofA.forEachTile([&](const PlacedTile& tile) {
        if (!own.contains(tile.col)) {
            Need& need = needs[tile.col];
            need.tileRow = tile.col;
            need.largest = std::max(need.largest, tile.norm);
            need.largestInOddPanels = std::max(need.largestInOddPanels, bands.isInOddPanel(tile.row) ? tile.norm : 0.0);
        }
    });
    std::erase_if(needs, [](const Need& need) { return need.largest == 0.0; });
    return needs;
}

void addNeeded(const RowBands& bands, int rank, const Need& need, std::span<const PlacedTile> rowOfB,
               const ProductOptions& options, std::vector<Parcel>& parcels)
{
    const double floor = positiveThreshold(options.threshold);
    const bool isMixed = options.precision == Precision::Mixed;
    const double ofFp64 = isMixed ? mixedLimitOf(Precision::Fp32, options.threshold) : 0.0;
    const double ofFp32 = isMixed ? mixedLimitOf(Precision::Fp16, options.threshold) : 0.0;
    for (const PlacedTile& tile : rowOfB) {
        if (tile.norm * need.largest < floor) {
            continue;
        }
        const auto duty = dutyIn(options, bands, rank, tile.col);
        const double product = tile.norm * (duty == RowBands::Duty::Always ? need.largest : need.largestInOddPanels);
        if (duty != RowBands::Duty::Never && product >= floor) {
            const Precision narrow = product < ofFp32 ? Precision::Fp16 : Precision::Fp32;
            parcels.push_back({tile, product < ofFp64 ? narrow : Precision::Fp64});
        }
    }
}

Needed neededByEach(Ranks& ranks, const RowBands& bands, const TileList& a, const TileList& b,
                    const ProductOptions& options)
{
    std::vector<std::vector<Need>> needs(ranks.size());
    for (const Need& need : needsOf(bands, ranks.rank(), a)) {
        needs[bands.ownerOf(need.tileRow)].push_back(need);
    }
    needs = ranks.exchanged(needs);

    Needed needed{std::vector<std::vector<Parcel>>(ranks.size()), std::vector<std::vector<Parcel>>(ranks.size())};
    parallelFor(2 * Index{ranks.size()}, [&](Index task) {
        const auto peer = static_cast<int>(task / 2);
        const bool isInner = task % 2 == 1;
        const Interval ofPeer = bands.tileRowsOf(peer);
        std::vector<Parcel> parcels;
        std::vector<PlacedTile> row;
        for (const Need& need : needs[peer]) {
            row.clear();
            b.forTilesOf(need.tileRow, [&](const PlacedTile& tile) {
                if (ofPeer.contains(tile.col) == isInner && tile.norm * need.largest >= options.threshold) {
                    row.push_back(tile);
                }
            });
            addNeeded(bands, peer, need, row, options, parcels);
        }
        (isInner ? needed.forInner : needed.forOuter)[peer] = std::move(parcels);
    });
    return needed;
}

} // namespace spamm::mpi
