#include "compute/cuda/kernels/norms.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/concentration.cuh"

#include <algorithm>

namespace spamm::cuda {
namespace {

constexpr int leastThreads = 128;
constexpr int mostThreads = 512;
constexpr int mostTiles = 64; // Of a thread block, which takes whole patches.
constexpr int loadsInFlight = 8;

/// All are powers of two.
struct Tiling {
    int edge;
    int lanesPerTile;
    int tilesPerEdge;
    int patchesPerBlock;
};

/// A lane's share of a tile's sum of squares.
template <typename Input, bool WithConcentration>
class ColumnSums {
public:
    explicit __device__ ColumnSums(const Tiling& tiling) : m_concentration(tiling.edge, tiling.lanesPerTile) {}

    /// For a whole warp. Adds rows of a 16-byte column of a quarter; a null one is zero.
    __device__ void add(const Input* column, int rows)
    {
        for (int row = 0; row < rows; row += loadsInFlight) {
            Packet<Input> packets[loadsInFlight];
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                const uint4 bytes =
                    column ? __ldg(reinterpret_cast<const uint4*>(column + (row + load) * quarterEdge)) : uint4{};
                memcpy(&packets[load], &bytes, sizeof(bytes));
            }
#pragma unroll
            for (const Packet<Input>& packet : packets) {
#pragma unroll
                for (int index = 0; index < Packet<Input>::size; ++index) {
                    const auto value = static_cast<double>(static_cast<SumOf<Input>>(packet.values[index]));
                    m_sums[index % 2] = fma(value, value, m_sums[index % 2]);
                }
            }
            if constexpr (WithConcentration) {
                m_concentration.add(packets);
            }
        }
    }

    __device__ double sum() const { return m_sums[0] + m_sums[1]; }
    __device__ const Concentration& concentration() const { return m_concentration; }

private:
    double m_sums[2] = {};
    Concentration m_concentration;
};

/// Neighbouring lanes walk down neighbouring 16-byte columns of a tile. The order of a tile's sum does not depend on
/// where the tile lies, so equal tiles tie.
template <typename Input, bool WithConcentration>
__global__ void __launch_bounds__(mostThreads)
    tileNorms(const __grid_constant__ NormJob first, const __grid_constant__ NormJob second, unsigned firstGrid,
              Tiling tiling)
{
    __shared__ double ofTiles[mostTiles];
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
    const PatchRecord patch = record < matrix.patchCount ? matrix.patches[record] : PatchRecord{};
    const int firstRow = tile / tilesPerEdge * edge;
    const int firstCol = tile % tilesPerEdge * edge;

    ColumnSums<Input, WithConcentration> sums(tiling);
    for (int col = firstCol + laneInTile * Packet<Input>::size; col < firstCol + edge;
         col += lanesPerTile * Packet<Input>::size) {
        for (int row = firstRow; row < firstRow + edge; row += quarterEdge) {
            const int slot = patch.quarters.at(row / quarterEdge, col / quarterEdge);
            if (ballotOf(slot >= 0) != 0) {
                sums.add(slot < 0 ? nullptr
                                  : entryAt<Input>(matrix.entries, slot - job.firstSlot, row % quarterEdge,
                                                   col % quarterEdge),
                         min(edge, quarterEdge));
            }
        }
    }
    const double sum = warpSum(sums.sum(), lanesPerTile);
    if (laneInTile == 0 && record < matrix.patchCount) {
        matrix.norms[record * tiles + tile] = ofTiles[tileInBlock] = tileNormOf(sum);
    }
    if constexpr (WithConcentration) {
        raiseTo(job.concentration,
                sums.concentration().finish(sum, matrix.rows - Index{patch.row} * patchEdge - firstRow,
                                            matrix.cols - Index{patch.col} * patchEdge - firstCol));
    }
    __syncthreads();
    if (laneInTile == 0 && tile == 0 && record < matrix.patchCount) {
        double largest = 0.0;
        for (int other = 0; other < tiles; ++other) {
            largest = fmax(largest, ofTiles[tileInBlock + other]);
        }
        matrix.patches[record].largestNorm = largest;
    }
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
        const auto kernel = precision == Precision::Fp32 && first.concentration
                                ? tileNorms<Input, std::is_same_v<Input, float>>
                                : tileNorms<Input, false>;
        if (grid > 0) {
            kernel<<<grid, threads, 0, stream>>>(first, second, firstGrid, tiling);
        }
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
