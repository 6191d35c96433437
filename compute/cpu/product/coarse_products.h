#pragma once

#include "compute/cpu/product/patches.h"
#include "compute/cpu/product/result_builder.h"

namespace spamm::cpu {

/// The valid products of a mixed product that are small enough for fp32. They are summed apart from the others, from
/// tiles that are rounded as they are packed.
class CoarseProducts {
public:
    /// Not where the threshold is so far below the largest entries that fp32 could not hold both.
    static bool areWorthTaking(const TileMatrix& a, const TileMatrix& b, double threshold);

    /// `lift` is that of the sums in fp64.
    CoarseProducts(const TileMatrix& a, const SparseGrid<double>& normsA, const TileMatrix& b,
                   const SparseGrid<double>& normsB, double threshold, const Lift& lift, const PatchPlan& plan);
    CoarseProducts(const CoarseProducts&) = delete;
    CoarseProducts& operator=(const CoarseProducts&) = delete;

    /// The products from here up need fp64.
    double ceiling() const { return m_ceiling; }

    /// Computes those of some tiles of a patch, and stores them added to the sums of the others.
    void storeWith(const PatchSums<double>& fine, Index number, const Block& tiles, bool upperTriangle,
                   ResultBuilder<double>& result, const Progress& progress);

private:
    double m_floor;
    double m_ceiling;
    Index m_edge;
    double m_toFineScale;
    Workshops<float> m_workshops;
};

} // namespace spamm::cpu
