#include "compute/cpu/patch_product.h"

#include "compute/core/norm.h"
#include "compute/core/parallel.h"
#include "compute/cpu/blocks.h"
#include "compute/cpu/patch_sums.h"
#include "compute/cpu/subnormals.h"

#include <cmath>
#include <numeric>
#include <optional>

namespace spamm::cpu {
namespace {

/// Powers of two by which A and B are raised as they are packed. That is exact, turns subnormal entries into normal
/// ones, and puts the sums that are flushed to zero far below anything that the result can hold.
struct Lift {
    int a = 0;
    int b = 0;
};

/// As far as `limit` each, and as far as no entry, sum or square of a sum can overflow.
template <typename Real>
Lift liftOf(const Factors<Real>& factors, int limit)
{
    constexpr int ceiling = std::is_same_v<Real, float> ? 124 : 440;
    const auto exponentAbove = [](double value) { return value > 0.0 ? std::ilogb(value) + 1 : 0; };
    const int topA = exponentAbove(std::ranges::max(factors.normsA.cells()));
    const int topB = exponentAbove(std::ranges::max(factors.normsB.cells()));
    const int topProduct = ceiling - exponentAbove(static_cast<double>(factors.normsA.cols()));
    const int room = std::max(0, topProduct - topA - topB);
    const int a = std::clamp(topProduct / 2 - topA, 0, std::min(room, limit));
    return {a, std::clamp(topProduct / 2 - topB, 0, std::min(room - a, limit))};
}

/// Cuts C into patches, and keeps a PatchSums for each thread that takes one.
template <typename Real>
class Patches {
public:
    Patches(const Factors<Real>& factors, std::vector<double> floors, Lift lift, bool narrowToTf32)
        : m_a{factors.a, factors.normsA, {edgeOf(factors.tile), std::ldexp(Real{1}, lift.a), narrowToTf32}},
          m_b{factors.b, factors.normsB, {edgeOf(factors.tile), std::ldexp(Real{1}, lift.b), narrowToTf32}},
          m_floors(std::move(floors)),
          m_tilesEach(chooseSize()),
          m_workshops(threadCount())
    {
    }

    Blocks blocks() const { return blocksOf(m_tilesEach); }

    /// Patches differ in work many times over; a long one that came last would keep the other threads waiting.
    std::vector<Index> busiestFirst() const
    {
        const Blocks patches = blocks();
        const Index steps = m_a.norms.cols();
        Grid<double> largestA(patches.down(), steps);
        Grid<double> largestB(patches.across(), steps);
        for (Index i = 0; i < m_a.norms.rows(); ++i) {
            const std::span<double> largest = largestA.row(i / m_tilesEach);
            std::ranges::transform(largest, m_a.norms.row(i), largest.begin(), std::ranges::max);
        }
        for (Index l = 0; l < steps; ++l) {
            for (Index across = 0; across < patches.across(); ++across) {
                const Block patch = patches[across];
                largestB(across, l) = std::ranges::max(m_b.norms.row(l).subspan(patch.col, patch.cols));
            }
        }
        std::vector<Index> busySteps(patches.count());
        for (Index number = 0; number < patches.count(); ++number) {
            const std::span<const double> ofA = largestA.row(number / patches.across());
            busySteps[number] = std::transform_reduce(
                ofA.begin(), ofA.end(), largestB.row(number % patches.across()).begin(), Index{0}, std::plus(),
                [floor = m_floors.front()](double a, double b) { return Index{a * b >= floor ? 1 : 0}; });
        }
        std::vector<Index> order(patches.count());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](Index number) { return std::pair(-busySteps[number], number); });
        return order;
    }

    /// Good until the calling thread asks for another patch.
    const PatchSums<Real>& sumsOf(const Block& patch, const Progress& progress)
    {
        std::optional<PatchSums<Real>>& workshop = m_workshops[threadIndex()];
        if (!workshop) {
            workshop.emplace(m_a, m_b, m_floors, m_tilesEach);
        }
        workshop->compute(patch, progress);
        return *workshop;
    }

private:
    Blocks blocksOf(Index tilesEach) const { return {m_a.norms.rows(), m_b.norms.cols(), tilesEach, tilesEach}; }

    /// A larger patch packs each tile fewer times, but every thread needs several, and its sums need memory.
    Index chooseSize() const
    {
        constexpr Index largestEdge = 512;
        constexpr Index smallestEdge = 64;
        constexpr Index patchesPerThread = 8;
        constexpr Index mostSumBytes = Index{20} << 20;
        const Index sumBytes = std::min(std::ssize(m_floors), m_a.norms.cols()) * Index{sizeof(Real)};
        const Index tileEdge = m_a.packing.edge;
        Index edge = largestEdge;
        while (edge > std::max(smallestEdge, tileEdge) &&
               (blocksOf(edge / tileEdge).count() < patchesPerThread * threadCount() ||
                edge * edge * sumBytes > mostSumBytes)) {
            edge /= 2;
        }
        return edge / tileEdge;
    }

    Operand<Real> m_a;
    Operand<Real> m_b;
    std::vector<double> m_floors;
    Index m_tilesEach;
    std::vector<std::optional<PatchSums<Real>>> m_workshops;
};

/// Adds to each threshold's entry the squared norm of the patch's bands up to that threshold.
template <typename Real>
void addSquaredErrors(const PatchSums<Real>& sums, const Block& patch, Index edge, std::span<double> squares)
{
    const FlushSubnormals flush(Flush::Results);
    HostMatrix<double> skipped(1, edge * edge);
    for (Index tile = 0; tile < patch.rows * patch.cols; ++tile) {
        std::fill_n(skipped.at(0, 0), skipped.cols(), 0.0);
        double square = 0.0;
        for (Index band = 0; band < std::ssize(squares); ++band) {
            if (const Real* sum = sums.sums(band, tile / patch.cols)[tile % patch.cols]) {
                square = kernels().of<Real>().addAndSquare({sum, sum + skipped.cols()}, skipped.at(0, 0));
            }
            squares[band] += square;
        }
    }
}

} // namespace

template <typename Real>
void multiplyValid(const Factors<Real>& factors, const ProductOptions& options, HostMatrix<Real>& result,
                   const Progress& progress)
{
    // All but huge matrices reach this limit, so a row of the result does not depend on the other rows of A.
    const Lift lift = liftOf(factors, std::numeric_limits<Real>::digits + 8);
    const std::optional<double>& bias = options.epilogue.mreluBias;
    const Finish<Real> finish{std::ldexp(Real{1}, -lift.a), std::ldexp(Real{1}, -lift.b), bias.has_value(),
                              static_cast<Real>(bias.value_or(0.0))};
    const Index edge = edgeOf(factors.tile);

    Patches<Real> patches(factors, {positiveThreshold(options.threshold)}, lift, options.narrowToTf32);
    const std::vector<Index> order = patches.busiestFirst();
    parallelFor(std::ssize(order), progress, "Multiplying", [&](Index rank) {
        const Block patch = patches.blocks()[order[rank]];
        const PatchSums<Real>& sums = patches.sumsOf(patch, progress);
        for (Index i = 0; i < patch.rows; ++i) {
            const Block tiles{(patch.row + i) * edge, patch.col * edge, edge, patch.cols * edge};
            const View<Real> inside = result.view(tiles);
            kernels().of<Real>().storeTiles(sums.sums(0, i), edge, finish, inside.rows, inside.cols,
                                            result.at(tiles.row, tiles.col), result.stride());
        }
    });
}

template <typename Real>
std::vector<double> skippingErrorsOf(const Factors<Real>& factors, std::span<const double> thresholds,
                                     const Progress& progress)
{
    // Band t holds the products that threshold t is the first to skip.
    std::vector<double> floors{positiveThreshold(0.0)};
    std::ranges::transform(thresholds, std::back_inserter(floors), positiveThreshold);
    const Lift lift = liftOf(factors, std::numeric_limits<Real>::max_exponent - 1);
    Patches<Real> patches(factors, std::move(floors), lift, false);
    const Blocks blocks = patches.blocks();

    // Sums for fixed groups of patches, not for threads, come out the same in every run.
    constexpr Index mostGroups = 1024;
    Grid<double> squares(std::min(blocks.count(), mostGroups), std::ssize(thresholds));
    parallelFor(squares.rows(), progress, "Measuring the error curve", [&](Index group) {
        for (Index number = group; number < blocks.count(); number += squares.rows()) {
            addSquaredErrors(patches.sumsOf(blocks[number], progress), blocks[number], edgeOf(factors.tile),
                             squares.row(group));
        }
    });

    std::vector<double> errors;
    for (Index band = 0; band < squares.cols(); ++band) {
        double total = 0.0;
        for (Index group = 0; group < squares.rows(); ++group) {
            total += squares(group, band);
        }
        errors.push_back(std::ldexp(std::sqrt(total), -lift.a - lift.b));
    }
    return errors;
}

template void multiplyValid(const Factors<float>&, const ProductOptions&, HostMatrix<float>&, const Progress&);
template void multiplyValid(const Factors<double>&, const ProductOptions&, HostMatrix<double>&, const Progress&);
template std::vector<double> skippingErrorsOf(const Factors<float>&, std::span<const double>, const Progress&);
template std::vector<double> skippingErrorsOf(const Factors<double>&, std::span<const double>, const Progress&);

} // namespace spamm::cpu
