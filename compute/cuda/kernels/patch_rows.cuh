#pragma once

#include "compute/cuda/kernels/common.cuh"

// Searching the rows of patches.
namespace spamm::cuda {

/// The record of the row's patch in this column, or −1.
__device__ inline int findPatch(const PatchRecord* patches, PatchRow row, int col)
{
    if (row.count == 0) {
        return -1;
    }
    // The patch can lie no further on than this, and in a band or a dense row it lies just there.
    const int last = row.first + min(row.count - 1, col - patches[row.first].col);
    if (last < row.first) {
        return -1;
    }
    const int found = patches[last].col <= col
                          ? last
                          : partitionPoint(row.first, last, [&](int place) { return patches[place].col < col; });
    return patches[found].col == col ? found : -1;
}

/// The records that two rows have in one column, or −1.
struct MergedPatches {
    int first = -1;
    int second = -1;
};

/// Lets lanes walk two rows together, in order of their columns. `item` counts through the records of both. Where both
/// have a column, the first of its two items gives both records, and the second gives none.
__device__ inline MergedPatches mergedAt(const PatchRecord* ofFirst, PatchRow first, const PatchRecord* ofSecond,
                                         PatchRow second, int item)
{
    const auto colOfFirst = [&](int place) { return ofFirst[first.first + place].col; };
    const auto colOfSecond = [&](int place) { return ofSecond[second.first + place].col; };
    const int i = partitionPoint(max(0, item - second.count), min(item, first.count),
                                 [&](int place) { return colOfFirst(place) <= colOfSecond(item - 1 - place); });
    const int j = item - i;
    if (i < first.count && (j == second.count || colOfFirst(i) <= colOfSecond(j))) {
        return {first.first + i, j < second.count && colOfSecond(j) == colOfFirst(i) ? second.first + j : -1};
    }
    return {-1, i > 0 && colOfFirst(i - 1) == colOfSecond(j) ? -1 : second.first + j};
}

} // namespace spamm::cuda
