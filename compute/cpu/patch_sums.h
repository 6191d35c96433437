#pragma once

#include "compute/core/grid.h"
#include "compute/core/progress.h"
#include "compute/cpu/input_matrix.h"
#include "compute/cpu/kernels.h"

#include <span>
#include <vector>

namespace spamm::cpu {

template <typename Real>
struct Operand {
    const InputMatrix<Real>& entries;
    const Grid<double>& norms;
    Packing<Real> packing;
};

/// One thread's workshop. It sums the tile products of a patch of C, each into the band that its norm product lies in.
/// The product has one band, and the error curve one for each threshold.
///
/// A chunk of the inner dimension at a time, it packs the tiles of A that take part. Each tile column of B is packed
/// just before it is used, so that its copy never leaves the cache, and the tiles to come are fetched during the
/// products.
template <typename Real>
class PatchSums {
public:
    /// `floors` are the ascending, positive lower limits of the bands; products below the first are left out.
    /// A patch has at most `patchTiles` tiles along each side.
    PatchSums(const Operand<Real>& a, const Operand<Real>& b, std::span<const double> floors, Index patchTiles);

    /// Replaces the sums with those of this block of tiles.
    void compute(const Block& patch, const Progress& progress);

    /// The sums of row `i` of the patch in one band: for each tile a row-major array, or null if it had no product.
    const Real* const* sums(Index band, Index i) const { return &m_sums(band, i * m_patchTiles); }

private:
    /// The tiles of one chunk that have a product in this patch: for each tile row of A and each tile column of B, a
    /// bit for each l.
    struct Chunk {
        Index first = 0;
        std::vector<std::uint32_t> ofA;
        std::vector<std::uint32_t> ofB;
    };

    bool findChunk(Index first, Chunk& chunk) const;
    Block tileOfA(const Chunk& chunk, Index i, Index step) const;
    Block tileOfB(const Chunk& chunk, Index step, Index j) const;
    void listLines(const Chunk& chunk, const Chunk& next);
    void multiply(const Chunk& chunk);
    void addRuns(const Chunk& chunk, Index i, Index j);

    Operand<Real> m_a;
    Operand<Real> m_b;
    std::span<const double> m_floors;
    Index m_patchTiles;
    Index m_edge;
    const TypedKernels<Real>& m_kernels = kernels().of<Real>();

    HostMatrix<Real> m_widened; ///< One tile.
    HostMatrix<Real> m_packedA; ///< A row for each tile row of the patch, and one for fetching ahead.
    HostMatrix<Real> m_packedB; ///< One tile column.
    HostMatrix<Real> m_pool;    ///< A row for each sum, handed out as they are needed.
    Index m_sumsInUse = 0;
    Grid<Real*> m_sums;
    Block m_patch;
    std::vector<Run<Real>> m_runs;
    std::vector<LineColumn> m_lines; ///< To fetch, in the order in which they will be packed.
    std::vector<Index> m_linesAfter; ///< For each tile column, where those start that are packed after it.
};

} // namespace spamm::cpu
