#include "compute/lab/studies/split/prediction.h"

#include "compute/mpi/needs.h"

#include <atomic>

namespace spamm {
namespace {

std::vector<PlacedTile> tilesIn(const SparseGrid<double>& norms, const Interval& rows)
{
    std::vector<PlacedTile> tiles;
    for (Index row = rows.first; row < std::min(rows.end(), norms.rows()); ++row) {
        const SparseLine<double> line = norms.row(row);
        for (Index at = 0; at < line.size(); ++at) {
            tiles.push_back({static_cast<std::int32_t>(row), line.cols[at], line.values[at]});
        }
    }
    return tiles;
}

} // namespace

Prediction predictOn(const Cluster& cluster, const Analysis& analysis, const Evaluation& cut, const Progress& progress)
{
    const Problem& problem = analysis.problem();
    const auto [m, k, n] = problem.shape();
    const Index side = std::max({m, k, n});
    std::vector<double> loads(cut.maps.validInRows.begin(), cut.maps.validInRows.end());
    loads.resize(tilesAlong(side, problem.tile));
    const mpi::RowBands even(side, problem.tile, static_cast<int>(cluster.ranks));
    const mpi::RowBands bands = even.dealtFor(loads);

    const Index edge = edgeOf(problem.tile);
    const Index tileBytes = edge * edge * inputBytes(problem.precision);
    const ProductOptions options{.threshold = cut.summary.threshold, .precision = problem.precision};
    std::vector<std::atomic<Index>> sent(cluster.ranks);
    std::vector<Index> received(cluster.ranks);
    parallelFor(cluster.ranks, progress, "Counting the traffic", [&](Index number) {
        const auto rank = static_cast<int>(number);
        const auto ofA = mpi::TileList::of(problem.tile, problem.precision,
                                           tilesIn(analysis.maps().a->norms, bands.tileRowsOf(rank)), nullptr);
        for (const mpi::Need& need : mpi::needsOf(bands, rank, ofA)) {
            std::vector<Parcel> parcels;
            mpi::addNeeded(bands, rank, need, tilesIn(analysis.maps().b->norms, {need.tileRow, 1}), options, parcels);
            const Index bytes =
                (std::ssize(parcels) + std::ranges::count(parcels, Precision::Fp64, &Parcel::usedIn)) * tileBytes / 2;
            sent[bands.ownerOf(need.tileRow)] += bytes;
            received[rank] += bytes;
        }
    });
    const double products = std::ranges::max(bands.sharesOf(loads));
    const Index bytes = std::max(std::ranges::max(received), std::ranges::max_element(sent)->load());
    return {static_cast<Index>(products), bytes, products * 2 * std::pow(edge, 3) / cluster.operationsPerSecond,
            static_cast<double>(bytes) / cluster.bytesPerSecond};
}

} // namespace spamm
