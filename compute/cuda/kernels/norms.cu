#include "compute/cuda/kernels/norms.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/split/concentration.cuh"

#include <algorithm>

namespace spamm::cuda {
namespace {

constexpr int leastThreads = 128;
constexpr int mostTiles = 64; // Of a thread block, which takes whole patches.
constexpr int loadsInFlight = 8;

/// With tiles of 16.
template <typename Input>
constexpr int mostThreads = mostTiles * blockEdge / Packet<Input>::size;

/// Left to itself, the compiler fits more threads on a multiprocessor, with too few registers for their loads. The
/// concentration of a caller's array takes more of them still.
template <typename Input, bool NeedsMore>
constexpr int blocksPerMultiprocessor =
    (sizeof(Input) == sizeof(double) ? 1024 : 768) / mostThreads<Input> - (NeedsMore ? 1 : 0);

/// All are powers of two.
struct Tiling {
    int edge;
    int lanesPerTile;
    int tilesPerEdge;
    int patchesPerBlock;
};

/// A lane's share of a tile's sum of squares.
template <typename Input, bool WithConcentration, bool Borrowed>
class ColumnSums {
public:
    explicit __device__ ColumnSums(const Tiling& tiling) : m_concentration(tiling.edge, tiling.lanesPerTile) {}

    /// For a whole warp. Adds rows of a 16-byte column of a quarter, which is zero where the slot is negative.
    __device__ void add(const MatrixView& matrix, int slot, int firstRow, int col, int rows)
    {
        const Corner<Input> corner(matrix, max(slot, 0), firstRow, col);
        const Input* own = entryAt<Input>(matrix.entries, slot, firstRow, col);
        for (int row = 0; row < rows; row += loadsInFlight) {
            Packet<Input> packets[loadsInFlight];
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                const Input* from = Borrowed ? corner.at(row + load) : own + (row + load) * quarterEdge;
                const bool isThere = slot >= 0 && (!Borrowed || corner.has(row + load));
                const uint4 bytes = isThere ? __ldg(reinterpret_cast<const uint4*>(from)) : uint4{};
                memcpy(&packets[load], &bytes, sizeof(bytes));
            }
#pragma unroll
            for (const Packet<Input>& packet : packets) {
#pragma unroll
                for (int index = 0; index < Packet<Input>::size; ++index) {
                    const auto value = static_cast<SumOf<Input>>(packet.values[index]);
                    m_sums[index % 2] = fma(double{value}, double{value}, m_sums[index % 2]);
                    if constexpr (Borrowed) {
                        m_largest = fmax(m_largest, fabs(value));
                    }
                }
            }
            if constexpr (WithConcentration) {
                m_concentration.add(packets);
            }
        }
    }

    __device__ double sum() const { return m_sums[0] + m_sums[1]; }
    __device__ double largest() const { return isnan(sum()) ? INFINITY : m_largest; }
    __device__ const Concentration& concentration() const { return m_concentration; }

private:
    double m_sums[2] = {};
    SumOf<Input> m_largest = 0;
    Concentration m_concentration;
};

/// A caller's array has a record for every patch, row by row.
__device__ PatchRecord patchOfArray(const MatrixView& matrix, int record)
{
    const auto across = static_cast<int>(ceilDiv(matrix.cols, patchEdge));
    return {record / across, record % across, 0.0, matrix.array.slotsOfPatch(record / across, record % across)};
}

__device__ void recordPatchOfArray(const MatrixView& matrix, int record, const PatchRecord& patch)
{
    matrix.patches[record] = patch;
    if (patch.col == 0) {
        matrix.patchRows[patch.row] = {record, static_cast<int>(ceilDiv(matrix.cols, patchEdge))};
    }
}

/// A tile's share in UnevenTiles.
enum class TileKind : std::uint8_t { Even, UnevenInside, UnevenAtEdge };

/// For a whole warp.
__device__ TileKind kindOf(const Concentration& concentration, double weight, Index rowsLeft, Index colsLeft, int edge)
{
    if (!concentration.isUneven(weight, rowsLeft, colsLeft)) {
        return TileKind::Even;
    }
    return min(rowsLeft, colsLeft) < edge ? TileKind::UnevenAtEdge : TileKind::UnevenInside;
}

__device__ void recordUnevenTiles(const NormJob& job, Index record, const TileKind* kinds, int tiles)
{
    std::uint64_t marks = 0;
    int inside = 0;
    for (int tile = 0; tile < tiles; ++tile) {
        marks |= std::uint64_t{kinds[tile] != TileKind::Even ? 1U : 0U} << tile;
        inside += kinds[tile] == TileKind::UnevenInside ? 1 : 0;
    }
    if (job.matrix.unevenTiles) {
        job.matrix.unevenTiles[record] = marks;
    }
    if (marks != 0) {
        atomicAdd(&job.uneven->inside, inside);
        atomicAdd(&job.uneven->atEdges, __popcll(marks) - inside);
    }
}

template <bool Borrowed>
__device__ void recordLargestNorm(const MatrixView& matrix, Index record, const PatchRecord& patch, const double* norms,
                                  int tiles)
{
    double largest = 0.0;
    for (int tile = 0; tile < tiles; ++tile) {
        largest = fmax(largest, norms[tile]);
    }
    if constexpr (Borrowed) {
        recordPatchOfArray(matrix, static_cast<int>(record), {patch.row, patch.col, largest, patch.quarters});
    } else {
        matrix.patches[record].largestNorm = largest;
    }
}

/// Neighbouring lanes walk down neighbouring 16-byte columns of a tile. The order of a tile's sum does not depend on
/// where the tile lies, so equal tiles tie.
template <typename Input, bool WithConcentration, bool Borrowed>
__global__ void __launch_bounds__(mostThreads<Input>, blocksPerMultiprocessor<Input, (WithConcentration && Borrowed)>)
    tileNorms(const __grid_constant__ NormJob first, const __grid_constant__ NormJob second, unsigned firstGrid,
              Tiling tiling)
{
    __shared__ double ofTiles[mostTiles];
    __shared__ TileKind kinds[mostTiles];
    letNextKernelStart();
    const auto [edge, lanesPerTile, tilesPerEdge, patchesPerBlock] = tiling;
    const bool inFirst = blockIdx.x < firstGrid;
    const NormJob& job = inFirst ? first : second;
    const MatrixView& matrix = job.matrix;
    const int tiles = tilesPerEdge * tilesPerEdge;
    const int tileInBlock = static_cast<int>(threadIdx.x) / lanesPerTile;
    const int laneInTile = static_cast<int>(threadIdx.x) % lanesPerTile;
    const int tile = tileInBlock % tiles;
    const Index record = Index{blockIdx.x - (inFirst ? 0 : firstGrid)} * patchesPerBlock + tileInBlock / tiles;
    PatchRecord patch;
    if (record < matrix.patchCount) {
        patch = Borrowed ? patchOfArray(matrix, static_cast<int>(record)) : matrix.patches[record];
    }
    const int firstRow = tile / tilesPerEdge * edge;
    const int firstCol = tile % tilesPerEdge * edge;
    const double largestSoFar = Borrowed ? __ldcg(job.largest) : 0.0;

    ColumnSums<Input, WithConcentration, Borrowed> sums(tiling);
    for (int col = firstCol + laneInTile * Packet<Input>::size; col < firstCol + edge;
         col += lanesPerTile * Packet<Input>::size) {
        for (int row = firstRow; row < firstRow + edge; row += quarterEdge) {
            const int slot = patch.quarters.at(row / quarterEdge, col / quarterEdge);
            if (ballotOf(slot >= 0) != 0) {
                sums.add(matrix, slot - job.firstSlot, row % quarterEdge, col % quarterEdge, min(edge, quarterEdge));
            }
        }
    }
    const double sum = warpSum(sums.sum(), lanesPerTile);
    if (laneInTile == 0 && record < matrix.patchCount && matrix.norms) {
        matrix.norms[record * tiles + tile] = ofTiles[tileInBlock] = tileNormOf(sum);
    }
    if constexpr (WithConcentration) {
        const TileKind kind = kindOf(sums.concentration(), sum, matrix.rows - Index{patch.row} * patchEdge - firstRow,
                                     matrix.cols - Index{patch.col} * patchEdge - firstCol, edge);
        if (laneInTile == 0) {
            kinds[tileInBlock] = kind;
        }
    }
    if constexpr (Borrowed) {
        raiseTo(job.largest, sums.largest(), largestSoFar);
    }
    __syncthreads();
    if (laneInTile != 0 || tile != 0 || record >= matrix.patchCount) {
        return;
    }
    if constexpr (WithConcentration) {
        recordUnevenTiles(job, record, kinds + tileInBlock, tiles);
    }
    if (matrix.norms) {
        recordLargestNorm<Borrowed>(matrix, record, patch, ofTiles + tileInBlock, tiles);
    }
}

template <typename Input, bool Borrowed>
auto kernelFor(bool withConcentration)
{
    return withConcentration ? tileNorms<Input, std::is_same_v<Input, float>, Borrowed>
                             : tileNorms<Input, false, Borrowed>;
}

} // namespace

void launchNorms(const NormJob& first, const NormJob& second, TileSize tile, Precision precision, cudaStream_t stream)
{
    withInputType(precision, [&]<typename Input>(Input) {
        const int edge = static_cast<int>(tile);
        const int lanesPerTile = std::min(lanesPerWarp, edge / Packet<Input>::size);
        const int threads = std::max(leastThreads, lanesPerTile * tilesPerPatch(tile));
        const Tiling tiling{edge, lanesPerTile, tilesPerPatchEdge(tile), threads / lanesPerTile / tilesPerPatch(tile)};
        const unsigned firstGrid = gridFor(first.matrix.patchCount, tiling.patchesPerBlock);
        const unsigned grid = firstGrid + gridFor(second.matrix.patchCount, tiling.patchesPerBlock);
        const bool withConcentration = precision == Precision::Fp32 && first.uneven;
        const auto kernel = first.matrix.array.isBorrowed() ? kernelFor<Input, true>(withConcentration)
                                                            : kernelFor<Input, false>(withConcentration);
        if (grid > 0) {
            kernel<<<grid, threads, 0, stream>>>(first, second, firstGrid, tiling);
        }
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
