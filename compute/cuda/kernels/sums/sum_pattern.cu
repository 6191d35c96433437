#include "compute/cuda/kernels/sums/sums.h"

#include "compute/cuda/kernels/common.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include <bit>

namespace spamm::cuda {
namespace {

constexpr int threads = 256;

SPAMM_HOST_DEVICE PatchKey noPatch(Index side)
{
    return side * side;
}

/// A mirrored term has two items for each record.
__device__ PatchKey keyOf(const TermView& term, Index item, Index side)
{
    const bool isMirror = item >= term.matrix.patchCount;
    const PatchRecord patch = term.matrix.patches[isMirror ? item - term.matrix.patchCount : item];
    if (patch.largestNorm == 0.0 || (term.reading == Reading::UpperMirrored && patch.col < patch.row)) {
        return noPatch(side);
    }
    return isMirror || term.reading == Reading::Transposed ? patch.col * side + patch.row
                                                           : patch.row * side + patch.col;
}

__global__ void listKeys(const __grid_constant__ SumView sum, PatchKey* keys)
{
    const Index item = globalThreadIndex();
    const Index side = sum.side();
    const Index ofSecond = item - sum.first.reach();
    const Index onDiagonal = ofSecond - sum.second.reach();
    if (ofSecond < 0) {
        keys[item] = keyOf(sum.first, item, side);
    } else if (onDiagonal < 0) {
        keys[item] = keyOf(sum.second, ofSecond, side);
    } else if (onDiagonal <= side) {
        keys[item] = onDiagonal < side && sum.identity != 0.0 ? onDiagonal * (side + 1) : noPatch(side);
    }
}

/// As CUB has it, these two only find the bytes that they need when they are given no scratch space.
std::size_t sortKeys(const SumView& sum, const KeyBuffers& buffers, std::size_t bytes, cudaStream_t stream)
{
    check(cub::DeviceRadixSort::SortKeys(buffers.scratch, bytes, buffers.keys, buffers.spare,
                                         static_cast<int>(sum.keyCount()), 0,
                                         static_cast<int>(std::bit_width(noPatch(sum.side()))), stream));
    return bytes;
}

std::size_t keepUnique(const SumView& sum, const KeyBuffers& buffers, std::size_t bytes, cudaStream_t stream)
{
    check(cub::DeviceSelect::Unique(buffers.scratch, bytes, buffers.spare, buffers.keys, buffers.count, sum.keyCount(),
                                    stream));
    return bytes;
}

} // namespace

Index patternScratchBytes(const SumView& sum)
{
    return static_cast<Index>(std::max(sortKeys(sum, {}, 0, nullptr), keepUnique(sum, {}, 0, nullptr)));
}

void launchSumPattern(const SumView& sum, const KeyBuffers& buffers, cudaStream_t stream)
{
    listKeys<<<gridFor(sum.keyCount(), threads), threads, 0, stream>>>(sum, buffers.keys);
    check(cudaGetLastError());
    const Index bytes = patternScratchBytes(sum);
    sortKeys(sum, buffers, bytes, stream);
    keepUnique(sum, buffers, bytes, stream);
}

} // namespace spamm::cuda
