#include "compute/cpu/product/chunk.h"

#include <algorithm>

namespace spamm::cpu {

bool findTiles(const NormedTiles& a, const NormedTiles& b, double floor, const Block& patch, Index first, Chunk& chunk)
{
    const Index steps = std::min(chunkDepth / a.matrix.edge(), a.norms.cols() - first);
    std::array<SparseLine<double>, mostSteps> rowsOfB;
    std::array<double, mostSteps> largestB{};
    for (Index step = 0; step < steps; ++step) {
        rowsOfB[step] = b.norms.row(first + step).within(patch.col, patch.cols);
        largestB[step] = rowsOfB[step].size() > 0 ? std::ranges::max(rowsOfB[step].values) : 0.0;
    }
    if (std::ranges::max(largestB) == 0.0) {
        return false;
    }

    std::array<double, mostSteps> largestA{};
    std::fill_n(chunk.normsOfA.begin(), steps, NormsBySteps::value_type{});
    for (Index i = 0; i < patch.rows; ++i) {
        const SparseLine<double> row = a.norms.row(patch.row + i).within(first, steps);
        const Index firstCell = firstCellOf(row, a.norms);
        chunk.ofA[i].steps = 0;
        for (Index at = 0; at < row.size(); ++at) {
            const Index step = row.cols[at] - first;
            const double norm = row.values[at];
            chunk.ofA[i].addIf(norm * largestB[step] >= floor, step, a.matrix.tile(firstCell + at));
            chunk.normsOfA[step][i] = norm;
            largestA[step] = std::max(largestA[step], norm);
        }
    }

    std::for_each_n(chunk.ofB.begin(), patch.cols, [](Strip& column) { column.steps = 0; });
    bool hasProduct = false;
    for (Index step = 0; step < steps; ++step) {
        const SparseLine<double> row = rowsOfB[step];
        if (largestA[step] * largestB[step] < floor) {
            continue;
        }
        hasProduct = true;
        const Index firstCell = firstCellOf(row, b.norms);
        for (Index at = 0; at < row.size(); ++at) {
            const double norm = row.values[at];
            const Index j = row.cols[at] - patch.col;
            chunk.normsOfB[j][step] = norm;
            chunk.ofB[j].addIf(largestA[step] * norm >= floor, step, b.matrix.tile(firstCell + at));
        }
    }
    return hasProduct;
}

} // namespace spamm::cpu
