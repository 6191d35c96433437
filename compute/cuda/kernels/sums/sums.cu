#include "compute/cuda/kernels/sums/sums.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/patch_rows.cuh"

#include <cub/block/block_reduce.cuh>

// A thread block takes a patch, a quarter at a time. Each thread has a square of 4×4 entries, so that it loads whole
// rows of its square whether it reads them transposed or not. Half a warp has a block of 16×16.
namespace spamm::cuda {
namespace {

constexpr int side = 4;
constexpr int threads = quarterEntries / (side * side);
constexpr int lanesPerBlock = blockEdge * blockEdge / (side * side);
constexpr int mostTiles = blocksPerPatchEdge * blocksPerPatchEdge;

using Square = double[side][side];

/// Within a patch.
struct Place {
    int row;
    int col;
};

__device__ Place ownPlace(int quarter)
{
    const auto block = static_cast<int>(threadIdx.x) / lanesPerBlock;
    const auto lane = static_cast<int>(threadIdx.x) % lanesPerBlock;
    return {quarter / 2 * quarterEdge + block / 4 * blockEdge + lane / 4 * side,
            quarter % 2 * quarterEdge + block % 4 * blockEdge + lane % 4 * side};
}

__device__ Quarters quartersAt(const MatrixView& matrix, int row, int col)
{
    const int record = matrix.patchCount > 0 ? findPatch(matrix.patches, matrix.patchRows[row], col) : -1;
    return record < 0 ? Quarters{} : matrix.patches[record].quarters;
}

template <typename Entry>
__device__ void loadAs(std::byte* entries, int slot, Place place, Square& square)
{
#pragma unroll
    for (int row = 0; row < side; ++row) {
        const auto quad = *reinterpret_cast<const Quad<Entry>*>(
            entryAt<Entry>(entries, slot, place.row % quarterEdge + row, place.col % quarterEdge));
#pragma unroll
        for (int col = 0; col < side; ++col) {
            square[row][col] = quad.values[col];
        }
    }
}

/// Returns false where nothing is stored.
__device__ bool load(const TermView& term, const Quarters& quarters, Place place, Square& square)
{
    const int slot = quarters.at(place.row / quarterEdge, place.col / quarterEdge);
    if (slot >= 0 && term.isDouble) {
        loadAs<double>(term.matrix.entries, slot, place, square);
    } else if (slot >= 0) {
        loadAs<float>(term.matrix.entries, slot, place, square);
    }
    return slot >= 0;
}

/// Whether a term gives the sum's entries from the other side of the diagonal, this far to its right.
__device__ bool flips(const TermView& term, Index offDiagonal)
{
    return term.reading == Reading::Transposed || (term.reading == Reading::UpperMirrored && offDiagonal < 0);
}

/// One patch of the sum.
class PatchSum {
public:
    /// `sources` are the patches that the two terms read.
    __device__ PatchSum(const SumView& sum, int row, int col, const Quarters (&sources)[2])
        : m_sum(sum), m_row(row), m_col(col), m_sources(sources)
    {
    }

    __device__ Index offDiagonal(Place place) const { return Index{m_col - m_row} * patchEdge + place.col - place.row; }

    template <typename Out>
    __device__ void compute(Place place, Quad<Out> (&rounded)[side]) const
    {
        Square square = {};
        add(m_sum.first, m_sources[0], place, square);
        add(m_sum.second, m_sources[1], place, square);
        const Index rowsLeft = m_sum.first.matrix.rows - Index{m_row} * patchEdge - place.row;
#pragma unroll
        for (int row = 0; row < side; ++row) {
            square[row][row] += offDiagonal(place) == 0 && row < rowsLeft ? m_sum.identity : 0.0;
#pragma unroll
            for (int col = 0; col < side; ++col) {
                rounded[row].values[col] = static_cast<Out>(square[row][col]);
            }
        }
    }

private:
    __device__ void add(const TermView& term, const Quarters& source, Place place, Square& square) const
    {
        const bool flipsAll = flips(term, offDiagonal(place));
        const bool flipsLower = flipsAll || (term.reading == Reading::UpperMirrored && offDiagonal(place) == 0);
        Square given;
        if (!load(term, source, flipsAll ? Place{place.col, place.row} : place, given)) {
            return;
        }
#pragma unroll
        for (int row = 0; row < side; ++row) {
#pragma unroll
            for (int col = 0; col < side; ++col) {
                const bool isFlipped = col < row ? flipsLower : flipsAll;
                const double entry = isFlipped ? given[col][row] : given[row][col];
                square[row][col] = fma(term.factor, entry, square[row][col]);
            }
        }
    }

    const SumView& m_sum;
    int m_row;
    int m_col;
    const Quarters (&m_sources)[2];
};

struct Slots {
    Quarters sources[2];
    Quarters target;
};

struct Findings {
    double squares[blocksPerPatchEdge][blocksPerPatchEdge]; ///< Of each block.
    double traces[blocksPerPatchEdge];                      ///< Of those on the diagonal.
    double squaresOfTiles[mostTiles];
    double norms[mostTiles]; ///< Zero for those that are dropped.
};

template <typename Out>
__device__ void measureBlocks(const PatchSum& patch, Findings& found)
{
#pragma unroll 2
    for (int quarter = 0; quarter < 4; ++quarter) {
        const Place place = ownPlace(quarter);
        Quad<Out> rounded[side];
        patch.compute(place, rounded);
        double squares = 0.0;
        double trace = 0.0;
#pragma unroll
        for (int row = 0; row < side; ++row) {
#pragma unroll
            for (int col = 0; col < side; ++col) {
                const double entry = rounded[row].values[col];
                squares = fma(entry, entry, squares);
                trace += row == col && patch.offDiagonal(place) == 0 ? entry : 0.0;
            }
        }
        squares = warpSum(squares, lanesPerBlock);
        trace = warpSum(trace, lanesPerBlock);
        if (threadIdx.x % lanesPerBlock == 0) {
            found.squares[place.row / blockEdge][place.col / blockEdge] = squares;
            if (place.row == place.col) {
                found.traces[place.row / blockEdge] = trace;
            }
        }
    }
}

/// For one thread of each tile.
__device__ void measureTile(int tile, int across, double drop, Findings& found)
{
    const int span = blocksPerPatchEdge / across;
    double squares = 0.0;
    for (int block = 0; block < span * span; ++block) {
        squares += found.squares[tile / across * span + block / span][tile % across * span + block % span];
    }
    const double norm = tileNormOf(squares);
    found.squaresOfTiles[tile] = squares;
    found.norms[tile] = norm < drop ? 0.0 : norm;
}

/// For one thread. Returns the quarters that keep a tile.
__device__ unsigned tallyTiles(const Findings& found, int across, SumTally& tally, double& largestNorm)
{
    unsigned quarters = 0;
    for (int tile = 0; tile < across * across; ++tile) {
        if (found.norms[tile] == 0.0) {
            tally.squaredDropped += found.squaresOfTiles[tile];
            continue;
        }
        ++tally.keptTiles;
        tally.squaredNorm += found.squaresOfTiles[tile];
        largestNorm = fmax(largestNorm, found.norms[tile]);
        quarters |= across == 1 ? 0xfU : 1U << (tile / across * 2 / across * 2 + tile % across * 2 / across);
    }
    for (int block = 0; block < blocksPerPatchEdge; ++block) {
        const int tile = block * across / blocksPerPatchEdge * (across + 1);
        tally.trace += found.norms[tile] != 0.0 ? found.traces[block] : 0.0;
    }
    return quarters;
}

/// The entries are computed again, from the cache: holding them would leave room for too few thread blocks.
template <typename Out>
__device__ void storeKept(const PatchSum& patch, const Findings& found, int across, const Quarters& target,
                          const MatrixView& result)
{
    for (int quarter = 0; quarter < 4; ++quarter) {
        const int slot = target.at(quarter / 2, quarter % 2);
        if (slot < 0 || slot >= result.slots) {
            continue;
        }
        const Place place = ownPlace(quarter);
        Quad<Out> rounded[side] = {};
        if (found.norms[place.row * across / patchEdge * across + place.col * across / patchEdge] != 0.0) {
            patch.compute(place, rounded);
        }
#pragma unroll
        for (int row = 0; row < side; ++row) {
            *reinterpret_cast<Quad<Out>*>(entryAt<Out>(result.entries, slot, place.row % quarterEdge + row,
                                                       place.col % quarterEdge)) = rounded[row];
        }
    }
}

template <typename Out>
__global__ void __launch_bounds__(threads, 2)
    sumPatches(const __grid_constant__ SumView sum, const PatchKey* keys, const __grid_constant__ MatrixView result,
               int* slotsTaken, SumTally* tallies)
{
    __shared__ Findings found;
    __shared__ cub::Uninitialized<Slots> slots;
    auto& [sources, target] = slots.Alias();
    const auto row = static_cast<int>(keys[blockIdx.x] / sum.side());
    const auto col = static_cast<int>(keys[blockIdx.x] % sum.side());
    const auto own = static_cast<int>(threadIdx.x);
    const int across = tilesPerPatchEdge(sum.tile);
    if (own < 2) {
        const TermView& term = own == 0 ? sum.first : sum.second;
        const bool isFlipped = flips(term, col - row);
        sources[own] = quartersAt(term.matrix, isFlipped ? col : row, isFlipped ? row : col);
    }
    __syncthreads();
    const PatchSum patch(sum, row, col, sources);
    measureBlocks<Out>(patch, found);
    __syncthreads();
    if (own < across * across) {
        measureTile(own, across, sum.drop, found);
        result.norms[Index{blockIdx.x} * across * across + own] = found.norms[own];
    }
    __syncthreads();
    if (own == 0) {
        SumTally tally;
        PatchRecord record{row, col};
        const unsigned quarters = tallyTiles(found, across, tally, record.largestNorm);
        int next = atomicAdd(slotsTaken, __popc(quarters));
        target = record.quarters = Quarters::taking(quarters, next);
        result.patches[blockIdx.x] = record;
        tallies[blockIdx.x] = tally;
    }
    __syncthreads();
    storeKept<Out>(patch, found, across, target, result);
}

__global__ void indexRows(const PatchKey* keys, Index patchesAlong, MatrixView result)
{
    const auto startOf = [&](Index row) {
        const PatchKey first = row * patchesAlong;
        return partitionPoint(0, static_cast<int>(result.patchCount), [&](int place) { return keys[place] < first; });
    };
    if (const Index row = globalThreadIndex(); row < patchesAlong) {
        result.patchRows[row] = {startOf(row), startOf(row + 1) - startOf(row)};
    }
}

__global__ void __launch_bounds__(threads)
    innerProducts(const __grid_constant__ TermView first, const __grid_constant__ TermView second, double* ofPatches)
{
    using Reduce = cub::BlockReduce<double, threads>;
    __shared__ Reduce::TempStorage storage;
    const PatchRecord patch = first.matrix.patches[blockIdx.x];
    const Quarters other = patch.largestNorm != 0.0 ? quartersAt(second.matrix, patch.row, patch.col) : Quarters{};
    double sum = 0.0;
    for (int quarter = 0; quarter < 4; ++quarter) {
        Square a;
        Square b;
        if (load(second, other, ownPlace(quarter), b) && load(first, patch.quarters, ownPlace(quarter), a)) {
#pragma unroll
            for (int at = 0; at < side * side; ++at) {
                sum = fma(a[at / side][at % side], b[at / side][at % side], sum);
            }
        }
    }
    sum = Reduce(storage).Sum(sum);
    if (threadIdx.x == 0) {
        ofPatches[blockIdx.x] = sum;
    }
}

} // namespace

void launchSum(const SumView& sum, const PatchKey* keys, const MatrixView& result, Precision precision, int* slotsTaken,
               SumTally* tallies, cudaStream_t stream)
{
    indexRows<<<gridFor(sum.side(), threads), threads, 0, stream>>>(keys, sum.side(), result);
    if (result.patchCount > 0) {
        withResultType(precision, [&]<typename Out>(Out) {
            sumPatches<Out>
                <<<gridFor(result.patchCount, 1), threads, 0, stream>>>(sum, keys, result, slotsTaken, tallies);
        });
    }
    check(cudaGetLastError());
}

void launchInnerProducts(const TermView& first, const TermView& second, double* ofPatches, cudaStream_t stream)
{
    if (first.matrix.patchCount > 0) {
        innerProducts<<<gridFor(first.matrix.patchCount, 1), threads, 0, stream>>>(first, second, ofPatches);
    }
    check(cudaGetLastError());
}

} // namespace spamm::cuda
