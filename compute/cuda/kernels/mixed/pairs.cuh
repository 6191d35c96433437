#pragma once

#include "compute/cuda/kernels/mixed/tiles.cuh"

namespace spamm::cuda::mixed {

/// The patches of the two factors that meet at some of the left one's links. Where none do, the second is −1. `taken`
/// is null, or has a bit for each link to leave out.
template <int Count>
__device__ void findPairs(const Formula& formula, const Job& job, int firstLink, const unsigned* taken,
                          Pair<int> (&pairs)[Count])
{
    const Link* ofRight = formula.rightTransposed.links + job.right.first;
    Link left[Count];
    int places[Count] = {};
#pragma unroll
    for (int at = 0; at < Count; ++at) {
        const int link = firstLink + at * lanesPerWarp;
        const bool isWanted = link < job.left.count && (!taken || (taken[link / 32] >> (link % 32) & 1U) == 0);
        left[at] = isWanted ? formula.left.links[job.left.first + link] : Link{};
    }
    // The searches go side by side, since each turn waits for memory.
    for (int length = job.right.count; length > 1; length -= length / 2) {
#pragma unroll
        for (int at = 0; at < Count; ++at) {
            places[at] += ofRight[places[at] + length / 2].col <= left[at].col ? length / 2 : 0;
        }
    }
#pragma unroll
    for (int at = 0; at < Count; ++at) {
        const Link right = job.right.count > 0 ? ofRight[places[at]] : Link{};
        const bool meets = right.col == left[at].col && left[at].largestNorm * right.largestNorm >= formula.threshold;
        pairs[at] = {meets ? left[at].patch : -1, meets ? right.patch : -1};
    }
}

} // namespace spamm::cuda::mixed
