#include "compute/cuda/kernels/schedule/schedule.h"

#include "compute/cuda/kernels/common.cuh"

#include <cub/block/block_scan.cuh>

namespace spamm::cuda {
namespace {

constexpr int threads = 512;
constexpr int bitsPerWord = 32;

/// Sets a bit for each column of groups in which a row of patches has work. A warp takes each patch of A.
__device__ void markColumns(const Operands& operands, PatchRow rowOfA, double threshold, int firstCol,
                            int patchesPerGroup, unsigned* marks)
{
    for (int place = warpIndex(); place < rowOfA.count; place += threads / lanesPerWarp) {
        const PatchRecord& ofA = operands.a.patches[rowOfA.first + place];
        const double largestOfA = ofA.largestNorm;
        const PatchRow rowOfB = largestOfA > 0.0 ? operands.b.patchRows[ofA.col] : PatchRow{};
        for (int other = laneIndex(); other < rowOfB.count; other += lanesPerWarp) {
            const PatchRecord& ofB = operands.b.patches[rowOfB.first + other];
            if (largestOfA * ofB.largestNorm >= threshold && ofB.col >= firstCol) {
                const int col = ofB.col / patchesPerGroup;
                atomicOr(&marks[col / bitsPerWord], 1U << (col % bitsPerWord));
            }
        }
    }
}

/// One thread block for each band.
__global__ void __launch_bounds__(threads) listGroups(const __grid_constant__ Operands operands, Schedule schedule)
{
    using Scan = cub::BlockScan<int, threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage scanStorage;
    __shared__ Index firstOfBand;
    extern __shared__ unsigned marks[];

    const GroupGrid& grid = schedule.grid;
    const auto band = static_cast<int>(blockIdx.x);
    const auto words = static_cast<int>(ceilDiv(grid.across, bitsPerWord));
    const auto wordsEach = static_cast<int>(ceilDiv(words, threads));
    const int firstWord = min(words, static_cast<int>(threadIdx.x) * wordsEach);
    const int endWord = min(words, firstWord + wordsEach);
    for (int word = firstWord; word < endWord; ++word) {
        marks[word] = 0;
    }
    __syncthreads();
    const int patchRows = grid.height * schedule.layout.patchRows();
    const int firstRow = grid.firstPatchRow + band * patchRows;
    for (int row = firstRow; row < min(firstRow + patchRows, grid.endPatchRow); ++row) {
        markColumns(operands, operands.a.patchRows[row], schedule.threshold, schedule.upperTriangle ? row : 0,
                    grid.width * schedule.layout.patchCols(), marks);
    }
    __syncthreads();

    int place = 0;
    for (int word = firstWord; word < endWord; ++word) {
        place += __popc(marks[word]);
    }
    int count = 0;
    Scan(scanStorage).ExclusiveSum(place, place, count);
    if (threadIdx.x == 0) {
        firstOfBand = static_cast<Index>(atomicAdd(&schedule.counters->groups, count));
    }
    __syncthreads();
    if (firstOfBand + count > schedule.roomForGroups) {
        return;
    }
    for (int word = firstWord; word < endWord; ++word) {
        for (unsigned bits = marks[word]; bits != 0; bits &= bits - 1) {
            schedule.groups[firstOfBand + place++] = {band, word * bitsPerWord + lowestBitOf(bits),
                                                      static_cast<int>(firstOfBand), count};
        }
    }
}

} // namespace

void launchGroupListing(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    const std::size_t sharedBytes = ceilDiv(schedule.grid.across, bitsPerWord) * sizeof(unsigned);
    listGroups<<<schedule.grid.bands, threads, sharedBytes, stream>>>(operands, schedule);
    check(cudaGetLastError());
}

} // namespace spamm::cuda
