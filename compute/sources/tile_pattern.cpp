#include "compute/sources/tile_pattern.h"

#include "compute/core/memory.h"
#include "compute/core/norm.h"

#include <fmt/format.h>

namespace spamm {
namespace {

constexpr Index rowsPerTask = 16;

template <typename Visit>
void forEachOf(Index rows, const Progress& progress, const Visit& visit)
{
    parallelFor(ceilDiv(rows, rowsPerTask), progress.silent(), {}, [&](Index task) {
        for (Index row = task * rowsPerTask; row < std::min(rows, (task + 1) * rowsPerTask); ++row) {
            visit(row);
        }
    });
}

/// Adds a line, whose columns are divided by the factor, to the largest values so far.
RowCells<double> mergedLargest(const RowCells<double>& sofar, const SparseLine<double>& line, Index factor)
{
    RowCells<double> merged;
    merged.cols.reserve(sofar.cols.size() + line.size() / factor + 1);
    merged.values.reserve(merged.cols.capacity());
    const auto offer = [&merged](Index col, double value) {
        if (merged.cols.empty() || merged.cols.back() != col) {
            merged.add(col, value);
        } else {
            merged.values.back() = std::max(merged.values.back(), value);
        }
    };
    Index old = 0;
    const auto offerOldUpTo = [&](Index col) {
        for (; old < std::ssize(sofar.cols) && sofar.cols[old] <= col; ++old) {
            offer(sofar.cols[old], sofar.values[old]);
        }
    };
    for (Index at = 0; at < line.size(); ++at) {
        const Index col = line.cols[at] / static_cast<std::int32_t>(factor);
        offerOldUpTo(col);
        offer(col, line.values[at]);
    }
    offerOldUpTo(std::numeric_limits<Index>::max());
    return merged;
}

} // namespace

std::vector<Interval> runsOfTiles(std::vector<Index> tiles)
{
    std::ranges::sort(tiles);
    std::vector<Interval> runs;
    for (const Index tile : tiles) {
        addTile(runs, tile);
    }
    return runs;
}

std::vector<Index> occupiedInRows(const MatrixSource& source, TileSize tile, Precision precision)
{
    std::vector<Index> lengths(tilesAlong(source.rows(), tile));
    forEachOf(std::ssize(lengths), {}, [&](Index row) {
        for (const Interval& run : source.occupiedTiles(row, tile, precision)) {
            lengths[row] += run.count;
        }
    });
    return lengths;
}

SparseGrid<double> occupiedMap(const MatrixSource& source, TileSize tile, Precision precision, double fill)
{
    constexpr Index bytesPerCell = sizeof(std::int32_t) + sizeof(double);
    const std::vector<Index> lengths = occupiedInRows(source, tile, precision);
    requireRoom(fmt::format("the norm map of {}", source.name()),
                std::reduce(lengths.begin(), lengths.end()) * bytesPerCell, availableHostBytes(), "host");
    SparseGrid<double> map(lengths, tilesAlong(source.cols(), tile));
    map.forEachRow([&](Index row) {
        auto next = map.columnsOf(row).begin();
        for (const Interval& run : source.occupiedTiles(row, tile, precision)) {
            std::iota(next, next + run.count, static_cast<std::int32_t>(run.first));
            next += run.count;
        }
        std::ranges::fill(map.valuesOf(row), fill);
    });
    return map;
}

SparseGrid<double> pooled(const SparseGrid<double>& map, Index factor)
{
    std::vector<RowCells<double>> rows(ceilDiv(map.rows(), factor));
    forEachOf(std::ssize(rows), {}, [&](Index row) {
        for (Index from = row * factor; from < std::min(map.rows(), (row + 1) * factor); ++from) {
            if (map.row(from).size() > 0) {
                rows[row] = mergedLargest(rows[row], map.row(from), factor);
            }
        }
    });
    return {std::move(rows), ceilDiv(map.cols(), factor)};
}

std::vector<Index> productCellsInRows(const SparseGrid<double>& a, const SparseGrid<double>& b, double threshold,
                                      const Progress& progress)
{
    const double least = positiveThreshold(threshold);
    std::vector<Index> counts(a.rows());
    // For each thread and column, the last row that had a product there.
    Grid<std::int32_t> lastRow(threadCount(), b.cols(), -1);
    forEachOf(a.rows(), progress, [&](Index row) {
        const std::span<std::int32_t> seen = lastRow.row(threadIndex());
        const SparseLine<double> ofA = a.row(row);
        Index count = 0;
        for (Index at = 0; at < ofA.size() && count < b.cols(); ++at) {
            const SparseLine<double> ofB = b.row(ofA.cols[at]);
            for (Index other = 0; other < ofB.size(); ++other) {
                if (seen[ofB.cols[other]] != row && ofA.values[at] * ofB.values[other] >= least) {
                    seen[ofB.cols[other]] = static_cast<std::int32_t>(row);
                    ++count;
                }
            }
        }
        counts[row] = count;
    });
    return counts;
}

std::vector<Interval> tilesUnder(const SparseGrid<double>& norms, TileSize ofMap, Index cols, Index tileRow,
                                 TileSize tile)
{
    const Index own = edgeOf(ofMap);
    const Index asked = edgeOf(tile);
    std::vector<Index> occupied;
    for (Index row = tileRow * asked / own; row < std::min(norms.rows(), ceilDiv((tileRow + 1) * asked, own)); ++row) {
        for (const Index stored : norms.row(row).cols) {
            for (Index col = stored * own; col < std::min(cols, (stored + 1) * own); col += asked) {
                occupied.push_back(col / asked);
            }
        }
    }
    return runsOfTiles(std::move(occupied));
}

} // namespace spamm
