#include "compute/cuda/kernels/mixed/listing.h"

#include "compute/cuda/kernels/mixed/tiles.cuh"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>

#include <bit>

namespace spamm::cuda::mixed {
namespace {

using Key = std::uint64_t;

constexpr int threads = 256;

/// The most patches along either side of a small result.
constexpr int smallSide = 64;

bool isSmall(const Target& target)
{
    return std::max(target.rows, target.cols) <= smallSide * patchEdge;
}

/// Jobs go column by column through a band of rows, whose tiles then stay in the cache. The bands go upwards, so that
/// an upper triangle ends far from its diagonal, with short jobs.
struct JobOrder {
    static constexpr int bandRows = 16;

    Index lastBand;
    Index across;

    explicit SPAMM_HOST_DEVICE JobOrder(const Target& target)
        : lastBand(ceilDiv(target.rows, patchEdge) / bandRows), across(ceilDiv(target.cols, patchEdge))
    {
    }

    SPAMM_HOST_DEVICE Key end() const { return (lastBand + 1) * across * bandRows; }
    __device__ Key keyOf(int row, int col) const
    {
        return ((lastBand - row / bandRows) * across + col) * bandRows + row % bandRows;
    }
    __device__ int colOf(Key key) const { return static_cast<int>(key / bandRows % across); }
    __device__ int rowOf(Key key) const
    {
        return static_cast<int>((lastBand - key / bandRows / across) * bandRows + key % bandRows);
    }

    /// Where each patch of these rows has a job, or each of the upper triangle.
    __device__ Key keyAt(int number, const Interval& rows, bool isSymmetric) const
    {
        for (auto top = static_cast<int>(lastBand) * bandRows; top >= 0; top -= bandRows) {
            const int first = max(top, static_cast<int>(rows.first));
            const int stop = min(top + bandRows, static_cast<int>(rows.first + rows.count));
            for (int col = 0; col < across; ++col) {
                const int count = max((isSymmetric ? min(stop, col + 1) : stop) - first, 0);
                if (number < count) {
                    return keyOf(first + number, col);
                }
                number -= count;
            }
        }
        return end();
    }
};

/// Links go by their line, and then by their column. The rows of the transpose are lines behind those of the matrix.
struct LinkOrder {
    Index firstTransposed;
    Index lines;
    Index across;

    explicit SPAMM_HOST_DEVICE LinkOrder(const Target& target)
        : firstTransposed(target.keeping.isSymmetric ? 0 : ceilDiv(target.rows, patchEdge)),
          lines(firstTransposed + ceilDiv(target.cols, patchEdge)),
          across(ceilDiv(target.rows > target.cols ? target.rows : target.cols, patchEdge))
    {
    }

    SPAMM_HOST_DEVICE Key end() const { return lines * across; }

    /// Each record stands for two patches, itself and its transpose. One that gets no link has the end.
    __device__ Key keyOf(const Record* records, int patch) const
    {
        const Record& record = records[patch / 2];
        const bool isTransposed = patch % 2 == 1;
        const Index line = isTransposed ? firstTransposed + record.col : record.row;
        const bool isLinked = record.tally.largestNorm > 0.0 && (!isTransposed || line != record.row);
        return isLinked ? line * across + (isTransposed ? record.row : record.col) : end();
    }
};

struct Sorted {
    const Key* keys;
    const int* values;
};

/// As CUB has it, this only finds the bytes that it needs when it is given no scratch space.
Sorted sort(const SortSpace& space, int count, Key largest, std::size_t& bytes, cudaStream_t stream)
{
    cub::DoubleBuffer keys(space.keys[0], space.keys[1]);
    cub::DoubleBuffer values(space.values[0], space.values[1]);
    check(cub::DeviceRadixSort::SortPairs(space.scratch, bytes, keys, values, count, 0,
                                          static_cast<int>(std::bit_width(largest)), stream));
    return {keys.Current(), values.Current()};
}

Sorted sort(const SortSpace& space, int count, Key largest, cudaStream_t stream)
{
    auto bytes = static_cast<std::size_t>(space.scratchBytes);
    return sort(space, count, largest, bytes, stream);
}

template <typename Mark>
__device__ void markProducts(const Formula& formula, int row, const Mark& mark)
{
    const PatchRow own = linksOf(formula.left, row);
    for (int place = warpIndex(); place < own.count; place += threads / lanesPerWarp) {
        const Link left = formula.left.links[own.first + place];
        const PatchRow other = linksOf(formula.right, left.col);
        for (int at = laneIndex(); at < other.count; at += lanesPerWarp) {
            const Link right = formula.right.links[other.first + at];
            if (left.largestNorm * right.largestNorm >= formula.threshold) {
                mark(right.col);
            }
        }
    }
}

/// One thread block for each row.
__global__ void __launch_bounds__(threads)
    findJobs(const __grid_constant__ Formula formula, JobOrder order, bool isSymmetric, SortSpace space, Index room,
             unsigned long long* count)
{
    extern __shared__ unsigned marks[];
    const auto own = static_cast<int>(threadIdx.x);
    const auto row = static_cast<int>(formula.patchRows.first + blockIdx.x);
    const auto words = static_cast<int>(ceilDiv(order.across, 32));
    const auto mark = [&](int col) {
        const unsigned bit = 1U << (col % 32);
        if ((col >= row || !isSymmetric) && (marks[col / 32] & bit) == 0) {
            atomicOr(&marks[col / 32], bit);
        }
    };
    for (int word = own; word < words; word += threads) {
        marks[word] = 0;
    }
    __syncthreads();
    markProducts(formula, row, mark);
    for (const TermRows& term : formula.terms) {
        const PatchRow links = linksOf(term.rows, row);
        for (int place = own; place < links.count; place += threads) {
            mark(term.rows.links[links.first + place].col);
        }
    }
    if (formula.identity != 0.0 && own == 0) {
        mark(row);
    }
    __syncthreads();
    for (int word = own; word < words; word += threads) {
        unsigned bits = marks[word];
        auto place = bits == 0 ? room : static_cast<Index>(atomicAdd(count, __popc(bits)));
        for (; bits != 0 && place < room; bits &= bits - 1, ++place) {
            space.keys[0][place] = order.keyOf(row, word * 32 + lowestBitOf(bits));
            space.values[0][place] = 0;
        }
    }
}

/// `keys` is null for a small result.
__global__ void describeJobs(const __grid_constant__ Formula formula, const __grid_constant__ Target target,
                             const Key* keys, int count, Job* jobs)
{
    if (const Index number = globalThreadIndex(); number < count) {
        const JobOrder order(target);
        const Key key =
            keys ? keys[number] : order.keyAt(static_cast<int>(number), formula.patchRows, target.keeping.isSymmetric);
        const int row = order.rowOf(key);
        const int col = order.colOf(key);
        target.isDone[number] = false;
        jobs[number] = {row,
                        col,
                        {patchAt(formula.terms[0].rows, row, col), patchAt(formula.terms[1].rows, row, col)},
                        linksOf(formula.left, row),
                        linksOf(formula.rightTransposed, col)};
    }
}

__global__ void listLinks(const Record* records, int count, LinkOrder order, SortSpace space)
{
    if (const Index patch = globalThreadIndex(); patch < 2 * Index{count}) {
        space.keys[0][patch] = order.keyOf(records, static_cast<int>(patch));
        space.values[0][patch] = static_cast<int>(patch);
    }
}

__global__ void writeLinks(const Record* records, int count, LinkOrder order, Sorted sorted, int* starts, Link* links)
{
    const Index own = globalThreadIndex();
    if (own < count) {
        const int patch = sorted.values[own];
        links[own] = {records[patch / 2].tally.largestNorm, static_cast<int>(sorted.keys[own] % order.across), patch};
    }
    if (own <= order.lines) {
        const Key first = own * order.across;
        starts[own] = partitionPoint(0, count, [&](int place) { return sorted.keys[place] < first; });
    }
}

constexpr int linkingThreads = 1024;

/// The two kernels above and the sort between them, in one thread block that has a cell for each key.
__global__ void __launch_bounds__(linkingThreads)
    linkSmall(const Record* records, int count, LinkOrder order, int* starts, Link* links)
{
    constexpr int cellsEach = 2 * smallSide * smallSide / linkingThreads;
    using Scan = cub::BlockScan<int, linkingThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    __shared__ int patches[cellsEach * linkingThreads];
    const auto own = static_cast<int>(threadIdx.x);
    for (int cell = own; cell < cellsEach * linkingThreads; cell += linkingThreads) {
        patches[cell] = -1;
    }
    __syncthreads();
    for (int patch = own; patch < count; patch += linkingThreads) {
        // Where a slab has run out, the records of the unfinished jobs hold anything.
        if (const Key key = order.keyOf(records, patch); key < order.end()) {
            patches[key] = patch;
        }
    }
    __syncthreads();
    const int first = own * cellsEach;
    int place = 0;
    for (int cell = first; cell < first + cellsEach; ++cell) {
        place += patches[cell] >= 0 ? 1 : 0;
    }
    int total = 0;
    Scan(storage).ExclusiveSum(place, place, total);
    const auto across = static_cast<int>(order.across);
    for (int cell = first; cell < min(first + cellsEach, static_cast<int>(order.end())); ++cell) {
        if (cell % across == 0) {
            starts[cell / across] = place;
        }
        if (const int patch = patches[cell]; patch >= 0) {
            links[place++] = {records[patch / 2].tally.largestNorm, cell % across, patch};
        }
    }
    if (own == 0) {
        starts[order.lines] = total;
    }
}

__global__ void __launch_bounds__(threads) addTallies(const Record* records, int count, Tally* partials)
{
    using Reduce = cub::BlockReduce<Tally, threads>;
    __shared__ Reduce::TempStorage storage;
    Tally sum;
    for (Index record = globalThreadIndex(); record < count; record += Index{partialTallies} * threads) {
        sum = sum + records[record].tally;
    }
    sum = Reduce(storage).Reduce(sum, [](const Tally& one, const Tally& other) { return one + other; });
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = sum;
    }
}

} // namespace

Index sortScratchBytes(Index records)
{
    std::size_t bytes = 0;
    sort({}, static_cast<int>(2 * records), ~Key{0}, bytes, nullptr);
    return static_cast<Index>(bytes);
}

void launchFindJobs(const Formula& formula, const Target& target, const SortSpace& space, Index room,
                    unsigned long long* count, cudaStream_t stream)
{
    const JobOrder order(target);
    findJobs<<<gridFor(formula.patchRows.count, 1), threads, ceilDiv(order.across, 32) * sizeof(unsigned), stream>>>(
        formula, order, target.keeping.isSymmetric, space, room, count);
    check(cudaGetLastError());
}

std::optional<Index> jobsIfSmall(const Formula& formula, const Target& target)
{
    if (!isSmall(target)) {
        return std::nullopt;
    }
    const auto [first, rows] = formula.patchRows;
    const Index belowDiagonal = target.keeping.isSymmetric ? rows * first + rows * (rows - 1) / 2 : 0;
    return rows * ceilDiv(target.cols, patchEdge) - belowDiagonal;
}

void launchDescribeJobs(const Formula& formula, const Target& target, const SortSpace& space, int count, Job* jobs,
                        cudaStream_t stream)
{
    if (count > 0) {
        const Key* keys = isSmall(target) ? nullptr : sort(space, count, JobOrder(target).end(), stream).keys;
        describeJobs<<<gridFor(count, threads), threads, 0, stream>>>(formula, target, keys, count, jobs);
        check(cudaGetLastError());
    }
}

void launchLinking(const Target& target, const SortSpace& space, int records, int* starts, Link* links,
                   cudaStream_t stream)
{
    const LinkOrder order(target);
    const int count = 2 * records;
    if (isSmall(target)) {
        linkSmall<<<1, linkingThreads, 0, stream>>>(target.records, count, order, starts, links);
        check(cudaGetLastError());
        return;
    }
    Sorted sorted{};
    if (count > 0) {
        listLinks<<<gridFor(count, threads), threads, 0, stream>>>(target.records, records, order, space);
        sorted = sort(space, count, order.end(), stream);
    }
    writeLinks<<<gridFor(std::max<Index>(count, order.lines + 1), threads), threads, 0, stream>>>(
        target.records, count, order, sorted, starts, links);
    check(cudaGetLastError());
}

void launchTallying(const Record* records, int count, Tally* partials, cudaStream_t stream)
{
    addTallies<<<partialTallies, threads, 0, stream>>>(records, count, partials);
    check(cudaGetLastError());
}

} // namespace spamm::cuda::mixed
