#include "compute/cpu/product/coarse_products.h"

#include "compute/device/mixed_limit.h"

#include <algorithm>
#include <cmath>

namespace spamm::cpu {
namespace {

/// The largest entry of each matrix is scaled to this power of two. No sum then overflows fp32, and all 24 bits of a
/// product at the threshold lie above its subnormals.
constexpr int topExponent = 40;
constexpr double smallestShare = 0x1p-110;

int narrowingExponent(const TileMatrix& matrix)
{
    return topExponent - std::ilogb(matrix.largestEntry());
}

Operand<float> narrowed(const TileMatrix& matrix, const SparseGrid<double>& norms)
{
    return {matrix, norms, {matrix.edge()}, std::ldexp(1.0, narrowingExponent(matrix))};
}

} // namespace

bool CoarseProducts::areWorthTaking(const TileMatrix& a, const TileMatrix& b, double threshold)
{
    return std::min(a.largestEntry(), b.largestEntry()) >= smallestTileNorm / panelUnit &&
           threshold / a.largestEntry() / b.largestEntry() >= smallestShare;
}

CoarseProducts::CoarseProducts(const TileMatrix& a, const SparseGrid<double>& normsA, const TileMatrix& b,
                               const SparseGrid<double>& normsB, double threshold, const Lift& lift,
                               const PatchPlan& plan)
    : m_floor(threshold),
      m_ceiling(mixedLimitOf(Precision::Fp32, threshold)),
      m_edge(a.edge()),
      m_toFineScale(std::ldexp(1.0, lift.a + lift.b - narrowingExponent(a) - narrowingExponent(b))),
      m_workshops(narrowed(a, normsA), narrowed(b, normsB), {{&m_floor, 1}, m_ceiling}, plan)
{
}

void CoarseProducts::storeWith(const PatchSums<double>& fine, Index number, const Block& tiles, bool upperTriangle,
                               ResultBuilder<double>& result, const Progress& progress)
{
    const PatchSums<float>& coarse = m_workshops.sumsOf(number, tiles, progress, upperTriangle);
    if (fine.busyTiles().empty() && coarse.busyTiles().empty()) {
        return;
    }
    alignas(cacheLineBytes) std::array<double, panelUnit * panelUnit> ownSum;
    const auto addTile = kernels().floats.addTile;
    result.store(tiles, [&](Index i, Index j) {
        double* sum = fine.bandsOf(fine.numberOf(i, j)).front();
        if (const float* addend = coarse.bandsOf(coarse.numberOf(i, j)).front()) {
            if (sum == nullptr) {
                sum = ownSum.data();
                std::fill_n(sum, m_edge * m_edge, 0.0);
            }
            addTile(addend, m_edge, m_toFineScale, false, sum);
        }
        return sum;
    });
}

} // namespace spamm::cpu
