#include "compute/matrix/ordering/default_order.h"

#include "compute/matrix/ordering/magnitude_graph.h"
#include "compute/matrix/ordering/spectral_order.h"
#include "compute/sources/nonzero_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace spamm {
namespace {

constexpr Index sampleEdge = edgeOf(TileSize::T32);

/// What one tile row can add to the evidence.
constexpr int likelyScatter = 1;
constexpr int clearScatter = 3;

/// Entries above this are the row's large ones: the `count` largest, and any that come close to those. A dense row's
/// must also stand out from the rest.
double floorOfLarge(const SparseRow& entries, Index count, Index cols)
{
    constexpr Index sampled = 31;
    constexpr double timesTheMedian = 16.0;
    std::array<double, sampled> some{};
    for (Index at = 0; at < sampled && 2 * entries.size() > cols; ++at) {
        some[at] = std::abs(entries.values[at * entries.size() / sampled]);
    }
    std::ranges::nth_element(some, some.begin() + sampled / 2);
    return std::max(floorOfLargest(entries.values, count) / 2.0, timesTheMedian * some[sampled / 2]);
}

/// How many cubes of a tile's size a cube of so many rows or columns touches. Fewer dimensions need fewer.
double tilesTouchedInSpace(double count)
{
    return std::pow(std::cbrt(count / sampleEdge) + 1.0, 3);
}

/// Zero if the large entries of this tile row lie as they would in a good order.
int scatterOf(const MatrixSource& source, Index tileRow)
{
    const Index allTiles = ceilDiv(source.cols(), sampleEdge);
    const Index largePerRow = std::min<Index>(allTiles / 4, 24); // More would fill a small matrix in any order.
    std::vector<std::uint32_t> colsInTiles(allTiles);            // A bit for each column.
    double entryCount = 0.0;
    visitNonzeroRows(source, {tileRow * sampleEdge, sampleEdge}, [&](Index /*row*/, const SparseRow& entries) {
        const double floor = floorOfLarge(entries, largePerRow, source.cols());
        for (Index at = 0; at < entries.size(); ++at) {
            if (std::abs(entries.values[at]) > floor) {
                colsInTiles[entries.cols[at] / sampleEdge] |= 1U << entries.cols[at] % sampleEdge;
                ++entryCount;
            }
        }
    });
    colsInTiles[tileRow] = ~0U;
    double tiles = 0.0;
    double cols = 0.0;
    for (const std::uint32_t bits : colsInTiles) {
        if (bits != 0) {
            ++tiles;
            cols += std::popcount(bits);
        }
    }
    // Rows from one place have this many columns between them. A grid taken line by line has somewhat more.
    const double ofNeighbours = sampleEdge * tilesTouchedInSpace(entryCount / sampleEdge);
    const double inSpace = tilesTouchedInSpace(std::min(cols, 1.5 * ofNeighbours));
    const double share = tiles / static_cast<double>(allTiles);
    const bool rowsShareLittle = 3.0 * cols > entryCount;
    // Tiles that are less compact than cubes touch more, but then their rows still share most of their columns.
    if (share > 0.8 || tiles > (rowsShareLittle ? 1.0 : 2.0) * inSpace) {
        return clearScatter;
    }
    // Shuffled molecules that each fill most of a tile are told only by this: the tiles nearby are hit by mere chance.
    constexpr Index reach = 5;
    double nearby = 0.0;
    double hit = 0.0;
    for (Index tile = std::max<Index>(0, tileRow - reach); tile < std::min(allTiles, tileRow + reach + 1); ++tile) {
        if (std::abs(tile - tileRow) > 1) {
            ++nearby;
            hit += colsInTiles[tile] != 0 ? 1.0 : 0.0;
        }
    }
    return tiles > inSpace && hit / nearby < share + 0.25 ? likelyScatter : 0;
}

} // namespace

bool isScattered(const MatrixSource& a, const MatrixSource& b, const Progress& progress, std::optional<Interval> only)
{
    constexpr Index fewestTileRows = 16; // Fewer are all neighbours in any order.
    constexpr int fewestSamples = 3;
    constexpr int mostSamples = 12;
    constexpr int enoughToGoOn = 2 * likelyScatter;
    constexpr int enough = 3 * clearScatter;
    const Interval tileRows = only.value_or(Interval{0, a.rows() / sampleEdge});
    if (a.rows() / sampleEdge < fewestTileRows) {
        return false;
    }
    int scatter = 0;
    for (int sample = 0; sample < (scatter < enoughToGoOn ? fewestSamples : mostSamples) && scatter < enough;
         ++sample) {
        progress.throwIfStopped();
        // Steps of the golden ratio spread any number of samples evenly.
        const double place = std::fmod((sample + 0.5) * std::numbers::phi, 1.0);
        scatter += scatterOf(sample % 2 == 0 ? a : b,
                             tileRows.first + static_cast<Index>(place * static_cast<double>(tileRows.count)));
    }
    return scatter >= enough;
}

Permutation gatheringOrder(const MatrixSource& a, const MatrixSource& b, const Progress& progress)
{
    return std::move(spectralOrders(magnitudeGraph(a, b, progress), progress).front());
}

} // namespace spamm
