#include "compute/cuda/kernels/mixed/tilewise.h"

#include "compute/cuda/kernels/mixed/keeper.cuh"

#include <cub/block/block_reduce.cuh>

// A warp takes a patch, and its tiles one after another.
namespace spamm::cuda::mixed {
namespace {

constexpr int warps = 8;
constexpr int threads = warps * lanesPerWarp;

/// `work` returns the keeper of the job's tiles.
template <typename Work>
__device__ void forEachJob(const Target& target, const Work& work)
{
    __shared__ Stock stocks[warps];
    Stock& stock = stocks[warpIndex()];
    if (laneIndex() == 0) {
        stock = {};
    }
    const int jobs = target.counters->jobs;
    for (int job = 0; (job = takeFrom(&target.counters->ticket, 1)) < jobs;) {
        if (!target.isDone[job]) {
            const TileKeeper keeper = work(job, stock);
            __syncwarp();
            if (laneIndex() == 0) {
                closeJob(target, job, keeper.record(), keeper.hadRoom());
            }
        }
    }
}

/// Where this lane's pair lies in a matrix of quarters, relative to its first pair of the tile.
__device__ constexpr int offsetInQuarter(int own)
{
    return (coreRowOf(own) * quarterEdge + coreColOf(own)) * coreEdge;
}

/// This lane's first entry of a tile, or null where the quarter is not stored.
template <typename Real>
__device__ Real* firstEntryOf(std::byte* entries, const Quarters& quarters, int tile)
{
    return entryAt<Real>(entries, quarters, tile / tilesAcross * tileEdge + rowOf(0),
                         tile % tilesAcross * tileEdge + colOf(0));
}

__global__ void __launch_bounds__(threads, 2)
    sumTiles(const __grid_constant__ Formula formula, const Job* jobs, const __grid_constant__ Target target)
{
    forEachJob(target, [&](int number, Stock& stock) {
        const Job job = jobs[number];
        const Tile ofFirst = tileOfLane(formula.terms[0].rows, job.terms[0]);
        const Tile ofSecond = tileOfLane(formula.terms[1].rows, job.terms[1]);
        const unsigned stored = ballotOf(ofFirst.norm != 0.0 || ofSecond.norm != 0.0);
        TileKeeper keeper(target, stock, number, job.row, job.col);
        for (unsigned left = computedTiles(target, job.row, job.col); left != 0; left &= left - 1) {
            const int tile = lowestBitOf(left);
            if ((stored >> tile & 1U) == 0 && !keeper.isOnDiagonal(tile)) {
                keeper.keepNothing(tile);
                continue;
            }
            double sums[ownEntries] = {};
#pragma unroll 1
            for (int term = 0; term < 2; ++term) {
                if (const Tile given = tileFromLane(term == 0 ? ofFirst : ofSecond, tile); given.norm != 0.0) {
                    TileReader(given).addTo(sums, formula.terms[term].factor);
                }
            }
            keeper.addIdentity(tile, formula.identity, sums);
            keeper.keep(tile, sums);
        }
        return keeper;
    });
}

template <typename Real>
__global__ void __launch_bounds__(threads, 2)
    packTiles(const __grid_constant__ MatrixView matrix, int firstSlot, const __grid_constant__ Target target)
{
    forEachJob(target, [&](int number, Stock& stock) {
        const PatchRecord patch = matrix.patches[number];
        const int lane = laneIndex();
        const unsigned stored =
            ballotOf(lane < patchTiles && (matrix.norms ? matrix.norms[Index{number} * patchTiles + lane] != 0.0
                                                        : patch.quarters.at(lane / 8, lane / 2 % 2) >= 0));
        TileKeeper keeper(target, stock, number, patch.row, patch.col);
        for (unsigned left = stored == 0 ? 0 : computedTiles(target, patch.row, patch.col); left != 0;
             left &= left - 1) {
            const int tile = lowestBitOf(left);
            if ((stored >> tile & 1U) == 0) {
                keeper.keepNothing(tile);
                continue;
            }
            const Real* first =
                firstEntryOf<Real>(matrix.entries, patch.quarters, tile) - Index{firstSlot} * quarterEntries;
            double entries[ownEntries];
#pragma unroll
            for (int own = 0; own < ownEntries; own += 2) {
                using Two = std::conditional_t<std::is_same_v<Real, double>, double2, float2>;
                const Two pair = __ldcs(reinterpret_cast<const Two*>(first + offsetInQuarter(own)));
                entries[own] = pair.x;
                entries[own + 1] = pair.y;
            }
            keeper.keep(tile, entries);
        }
        return keeper;
    });
}

__global__ void findLargestNorm(MatrixView matrix, double* largest)
{
    const Index record = globalThreadIndex();
    raiseTo(largest, record < matrix.patchCount ? matrix.patches[record].largestNorm : 0.0);
}

/// The rows along x, and their parts along y.
__global__ void __launch_bounds__(threads) innerProducts(Rows one, Rows other, bool areSymmetric, double* parts)
{
    using Reduce = cub::BlockReduce<double, threads>;
    __shared__ Reduce::TempStorage storage;
    const auto row = static_cast<int>(blockIdx.x);
    const PatchRow links = linksOf(one, row);
    double sum = 0.0;
    const int first = warpIndex() * partsOfInnerProduct + static_cast<int>(blockIdx.y);
    for (int place = first; place < links.count; place += warps * partsOfInnerProduct) {
        const Link link = one.links[links.first + place];
        if (areSymmetric && link.col < row) {
            continue;
        }
        const double copies = areSymmetric && link.col > row ? 2.0 : 1.0;
        const Tile ofOne = tileOfLane(one, link.patch);
        const Tile ofOther = tileOfLane(other, patchAt(other, row, link.col));
        for (unsigned left = ballotOf(ofOne.norm != 0.0 && ofOther.norm != 0.0); left != 0; left &= left - 1) {
            double a[ownEntries] = {};
            double b[ownEntries] = {};
            TileReader(tileFromLane(ofOne, lowestBitOf(left))).addTo(a, copies);
            TileReader(tileFromLane(ofOther, lowestBitOf(left))).addTo(b, 1.0);
#pragma unroll
            for (int own = 0; own < ownEntries; ++own) {
                sum = fma(a[own], b[own], sum);
            }
        }
    }
    sum = Reduce(storage).Sum(sum);
    if (threadIdx.x == 0) {
        parts[row * partsOfInnerProduct + blockIdx.y] = sum;
    }
}

/// One thread block for each row.
__global__ void describePatches(Rows matrix, int firstRow, int firstLink, MatrixView to, int* slots)
{
    const int row = firstRow + static_cast<int>(blockIdx.x);
    const PatchRow links = linksOf(matrix, row);
    if (threadIdx.x == 0) {
        to.patchRows[row] = {links.first - firstLink, links.count};
    }
    for (int place = warpIndex(); place < links.count; place += warps) {
        const Link link = matrix.links[links.first + place];
        const Index record = links.first - firstLink + place;
        const double norm = tileOfLane(matrix, link.patch).norm;
        const unsigned stored = ballotOf(norm != 0.0);
        if (laneIndex() < patchTiles) {
            to.norms[record * patchTiles + laneIndex()] = norm;
        }
        if (laneIndex() == 0) {
            const auto bitFor = [&](int corner, unsigned bit) { return (stored >> corner & 0x33U) != 0 ? bit : 0U; };
            const unsigned quarters = bitFor(0, 1U) | bitFor(2, 2U) | bitFor(8, 4U) | bitFor(10, 8U);
            int next = atomicAdd(slots, __popc(quarters));
            to.patches[record] = {row, link.col, link.largestNorm, Quarters::taking(quarters, next)};
        }
    }
}

/// One thread block for each record.
template <typename Real>
__global__ void __launch_bounds__(threads) unpackTiles(Rows matrix, int firstLink, MatrixView to)
{
    const int patch = matrix.links[firstLink + blockIdx.x].patch;
    for (int tile = warpIndex(); tile < patchTiles; tile += warps) {
        Real* first = firstEntryOf<Real>(to.entries, to.patches[blockIdx.x].quarters, tile);
        if (!first) {
            continue;
        }
        double entries[ownEntries] = {};
        if (const Tile given = tileOf(matrix, patch, tile / tilesAcross, tile % tilesAcross); given.norm != 0.0) {
            TileReader(given).addTo(entries, 1.0);
        }
#pragma unroll
        for (int own = 0; own < ownEntries; own += 2) {
            storeResultPair(first + offsetInQuarter(own), static_cast<Real>(entries[own]),
                            static_cast<Real>(entries[own + 1]));
        }
    }
}

/// One warp for each tile.
__global__ void __launch_bounds__(threads) copyPlanes(const PlaneCopy* copies, Index count)
{
    if (const Index own = globalThreadIndex() / lanesPerWarp; own < count) {
        const PlaneCopy copy = copies[own];
        for (int at = laneIndex(); at < copy.planes * planeBytes / static_cast<int>(sizeof(uint4));
             at += lanesPerWarp) {
            reinterpret_cast<uint4*>(copy.to)[at] = reinterpret_cast<const uint4*>(addressOf(copy.place))[at];
        }
    }
}

} // namespace

void launchCopyPlanes(const PlaneCopy* copies, Index count, cudaStream_t stream)
{
    copyPlanes<<<gridFor(count, warps), threads, 0, stream>>>(copies, count);
    check(cudaGetLastError());
}

void launchSum(const Formula& formula, const Job* jobs, const Target& target, unsigned threadBlocks,
               cudaStream_t stream)
{
    sumTiles<<<threadBlocks, threads, 0, stream>>>(formula, jobs, target);
    check(cudaGetLastError());
}

void launchPacking(const MatrixView& matrix, Precision precision, int firstSlot, const Target& target,
                   unsigned threadBlocks, cudaStream_t stream)
{
    withResultType(precision, [&]<typename Real>(Real) {
        packTiles<Real><<<threadBlocks, threads, 0, stream>>>(matrix, firstSlot, target);
    });
    check(cudaGetLastError());
}

void launchLargestNorm(const MatrixView& matrix, double* largest, cudaStream_t stream)
{
    findLargestNorm<<<gridFor(matrix.patchCount + 1, threads), threads, 0, stream>>>(matrix, largest);
    check(cudaGetLastError());
}

void launchInnerProducts(const Rows& one, const Rows& other, bool areSymmetric, Index patchRows, double* parts,
                         cudaStream_t stream)
{
    innerProducts<<<dim3(gridFor(patchRows, 1), partsOfInnerProduct), threads, 0, stream>>>(one, other, areSymmetric,
                                                                                            parts);
    check(cudaGetLastError());
}

void launchDescribePatches(const Rows& matrix, const Interval& patchRows, int firstLink, const MatrixView& to,
                           int* slots, cudaStream_t stream)
{
    describePatches<<<gridFor(patchRows.count, 1), threads, 0, stream>>>(matrix, static_cast<int>(patchRows.first),
                                                                         firstLink, to, slots);
    check(cudaGetLastError());
}

void launchUnpacking(const Rows& matrix, int firstLink, const MatrixView& to, Precision precision, cudaStream_t stream)
{
    if (to.patchCount > 0) {
        withResultType(precision, [&]<typename Real>(Real) {
            unpackTiles<Real><<<gridFor(to.patchCount, 1), threads, 0, stream>>>(matrix, firstLink, to);
        });
        check(cudaGetLastError());
    }
}

} // namespace spamm::cuda::mixed
