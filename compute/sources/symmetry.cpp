#include "compute/sources/symmetry.h"

#include "compute/core/parallel.h"

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

constexpr TileSize comparedTile = TileSize::T64;
constexpr Index comparedEdge = edgeOf(comparedTile);

struct Extremes {
    double entry = 0.0;
    double difference = 0.0;
};

bool isOccupied(std::span<const Interval> runs, Index col)
{
    const auto run = std::ranges::upper_bound(runs, col, {}, &Interval::end);
    return run != runs.end() && run->first <= col;
}

void compareWithMirror(const MatrixSource& source, Index row, Index col, Extremes& found)
{
    const Block block{row * comparedEdge, col * comparedEdge,
                      std::min(comparedEdge, source.rows() - row * comparedEdge),
                      std::min(comparedEdge, source.cols() - col * comparedEdge)};
    Grid<double> own(block.rows, block.cols);
    Grid<double> mirror(block.cols, block.rows);
    source.read(block, own.cells().data(), own.cols());
    source.read({block.col, block.row, block.cols, block.rows}, mirror.cells().data(), mirror.cols());
    for (Index i = 0; i < block.rows; ++i) {
        for (Index j = 0; j < block.cols; ++j) {
            found.entry = std::max(found.entry, std::abs(own(i, j)));
            found.difference = std::max(found.difference, std::abs(own(i, j) - mirror(j, i)));
        }
    }
}

} // namespace

bool isSymmetric(const MatrixSource& source, const Progress& progress)
{
    if (source.rows() != source.cols()) {
        return false;
    }
    const Index side = tilesAlong(source.rows(), comparedTile);
    std::vector<std::vector<Interval>> occupied(side);
    parallelFor(side, [&](Index row) { occupied[row] = source.occupiedTiles(row, comparedTile, Precision::Fp64); });
    std::vector<Extremes> ofRows(side);
    parallelFor(side, progress, "Comparing the two triangles", [&](Index row) {
        for (const Interval& run : occupied[row]) {
            for (Index col = run.first; col < run.end(); ++col) {
                if (col >= row || !isOccupied(occupied[col], row)) {
                    compareWithMirror(source, row, col, ofRows[row]);
                }
            }
        }
    });
    constexpr double rounding = 1e-13;
    return std::ranges::max(ofRows, {}, &Extremes::difference).difference <=
           rounding * std::ranges::max(ofRows, {}, &Extremes::entry).entry;
}

} // namespace spamm
