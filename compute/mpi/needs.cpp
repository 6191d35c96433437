#include "compute/mpi/needs.h"

#include "compute/core/norm.h"
#include "compute/device/mixed_limit.h"

namespace spamm::mpi {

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
        const auto duty = options.upperTriangle ? bands.dutyOf(rank, tile.col) : RowBands::Duty::Always;
        const double product = tile.norm * (duty == RowBands::Duty::Always ? need.largest : need.largestInOddPanels);
        if (duty != RowBands::Duty::Never && product >= floor) {
            const Precision narrow = product < ofFp32 ? Precision::Fp16 : Precision::Fp32;
            parcels.push_back({tile, product < ofFp64 ? narrow : Precision::Fp64});
        }
    }
}

std::vector<std::vector<Parcel>> neededByEach(Ranks& ranks, const RowBands& bands, const TileList& a, const TileList& b,
                                              const ProductOptions& options)
{
    std::vector<std::vector<Need>> needs(ranks.size());
    for (const Need& need : needsOf(bands, ranks.rank(), a)) {
        needs[bands.ownerOf(need.tileRow)].push_back(need);
    }
    needs = ranks.exchanged(needs);

    std::vector<std::vector<Parcel>> parcels(ranks.size());
    parallelFor(ranks.size(), [&](Index peer) {
        std::vector<PlacedTile> row;
        for (const Need& need : needs[peer]) {
            row.clear();
            b.forTilesOf(need.tileRow, [&](const PlacedTile& tile) { row.push_back(tile); });
            addNeeded(bands, static_cast<int>(peer), need, row, options, parcels[peer]);
        }
    });
    return parcels;
}

} // namespace spamm::mpi
