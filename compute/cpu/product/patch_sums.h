#pragma once

#include "compute/core/grid.h"
#include "compute/core/progress.h"
#include "compute/cpu/product/chunk.h"

#include <array>
#include <limits>
#include <span>
#include <vector>

namespace spamm::cpu {

template <typename Real>
struct Operand {
    const TileMatrix& matrix;
    const SparseGrid<double>& norms; ///< A cell for each tile of the matrix.
    Packing<Real> packing;
    double narrowing = 1.0; ///< Brings the entries of a matrix in fp64 into the range of sums in fp32.
    bool isInPlace =
        false; ///< For both operands or neither: it is not packed, and its subnormal entries count as zero.
};

/// Which products are summed, and which of them together.
struct Bands {
    std::span<const double> floors;                           ///< Their ascending, positive lower limits.
    double ceiling = std::numeric_limits<double>::infinity(); ///< Products from here up are left out.
};

/// One thread's workshop. It sums the tile products of a patch of C, each into the band that its norm product lies in.
/// The product has one band, and the error curve one for each threshold.
///
/// A chunk of the inner dimension at a time, it packs the tiles of A that take part. Each tile column of B is packed
/// just before it is used, so that its copy never leaves the cache, and the tiles to come are fetched during the
/// products. Operands that are in place skip the packing.
template <typename Real>
class PatchSums {
public:
    /// A patch has at most `patchTiles` tiles along each side.
    PatchSums(const Operand<Real>& a, const Operand<Real>& b, const Bands& bands, Index patchTiles);

    /// Replaces the sums with those of this block of tiles, over the chunks that start at these l.
    void compute(const Block& patch, std::span<const Index> chunks, bool upperTriangle, const Progress& progress);

    /// The tiles that had any product, as numbers for bandsOf().
    std::span<const Index> busyTiles() const { return m_busyTiles; }

    /// The number of tile (i,j) of C, which lies in the patch.
    Index numberOf(Index i, Index j) const { return (i - m_patch.row) * m_patchTiles + (j - m_patch.col); }

    /// For each band the tile's row-major sum, which the caller may change, or null if it had no product.
    std::span<Real* const> bandsOf(Index tile) const { return m_sums.row(tile); }

private:
    bool takeChunk(std::span<const Index>& chunks, Chunk& chunk) const;
    void listLines(const Chunk& chunk, const Chunk* next);
    const Real* entriesOf(const Operand<Real>& operand, const std::byte* tile);
    void pack(const Operand<Real>& operand, decltype(TypedKernels<Real>::packA) packTile, Strip& strip, Real* packed);
    void multiply(Chunk& chunk);
    void listRuns(const Chunk& chunk, Index j);
    void addRun(const Chunk& chunk, Index i, Index j, Index band, std::uint32_t steps);

    Operand<Real> m_a;
    Operand<Real> m_b;
    std::span<const double> m_floors;
    double m_ceiling;
    Index m_patchTiles;
    Index m_edge;
    const TypedKernels<Real>& m_kernels = kernels().of<Real>();

    HostMatrix<Real> m_converted; ///< One tile.
    HostMatrix<Real> m_packedA;   ///< A row for each tile row of the patch, and one for fetching ahead.
    HostMatrix<Real> m_packedB;   ///< One tile column.
    HostMatrix<Real> m_pool;      ///< A row for each sum, handed out as they are needed.
    Index m_sumsInUse = 0;
    Grid<Real*> m_sums; ///< A row for each tile, and a column for each band.
    std::vector<Index> m_busyTiles;
    std::vector<bool> m_isBusy;
    Block m_patch;
    bool m_upperTriangle = false;
    std::array<Chunk, 2> m_chunks; ///< The one being multiplied and the next, in turn.
    StepsOfRows m_stepsOfRows{};
    std::vector<Run<Real>> m_runs;
    std::vector<const std::byte*> m_lines; ///< To fetch, in the order in which they will be needed.
    std::vector<Index> m_linesAfter;       ///< For each tile column, where those start that are needed after it.
};

} // namespace spamm::cpu
