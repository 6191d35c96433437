#pragma once

#include "compute/cpu/product/patch_sums.h"

#include <optional>
#include <vector>

namespace spamm::cpu {

/// Powers of two by which A and B are raised as they are packed. That is exact, turns subnormal entries into normal
/// ones, and puts the sums that are flushed to zero far below anything that the result can hold.
struct Lift {
    int a = 0;
    int b = 0;
};

/// As far as `limit` each, and as far as no entry, sum or square of a sum can overflow. It depends on figures of the
/// whole matrices only, so that a part of the product has the bits that it has in the whole.
Lift liftOf(const TileMatrix& a, const TileMatrix& b, int limit);

/// Which patches of C may have a valid product, and where along the inner dimension. Both come from the largest norm in
/// each square of a patch's size.
class PatchPlan {
public:
    /// For the products of two norm maps that reach `floor`. Each entry of a patch takes `sumBytes` of work space.
    PatchPlan(const SparseGrid<double>& a, const SparseGrid<double>& b, TileSize tile, double floor, Index sumBytes,
              const Progress& progress);

    /// Along each side of a patch.
    Index tilesEach() const { return m_tilesEach; }

    Index count() const { return std::ssize(m_patches); }

    /// In tiles. They come in the order in which they are best started.
    Block operator[](Index number) const;

    /// The first l of each chunk that may have a valid product in the patch, ascending.
    std::vector<Index> chunksOf(Index number) const;

private:
    struct Patch {
        std::int32_t row = 0;
        std::int32_t col = 0;
        std::int32_t squares = 0; ///< Along the inner dimension.
    };

    Shape m_tiles;
    Index m_edge;
    double m_floor;
    Index m_tilesEach = 0;
    SparseGrid<double> m_rowsOfA;
    SparseGrid<double> m_columnsOfB;
    std::vector<Patch> m_patches;
};

/// Keeps a PatchSums for each thread that takes a patch.
template <typename Real>
class Workshops {
public:
    Workshops(const Operand<Real>& a, const Operand<Real>& b, const Bands& bands, const PatchPlan& plan)
        : m_a(a), m_b(b), m_bands(bands), m_plan(plan), m_ofThreads(threadCount())
    {
    }

    /// Those of some rows of a patch. Good until the calling thread asks again.
    PatchSums<Real>& sumsOf(Index number, const Block& tiles, const Progress& progress, bool upperTriangle = false)
    {
        std::optional<PatchSums<Real>>& mine = m_ofThreads[threadIndex()];
        PatchSums<Real>& sums = mine ? *mine : mine.emplace(m_a, m_b, m_bands, m_plan.tilesEach());
        sums.compute(tiles, m_plan.chunksOf(number), upperTriangle, progress);
        return sums;
    }

private:
    Operand<Real> m_a;
    Operand<Real> m_b;
    Bands m_bands;
    const PatchPlan& m_plan;
    std::vector<std::optional<PatchSums<Real>>> m_ofThreads;
};

} // namespace spamm::cpu
