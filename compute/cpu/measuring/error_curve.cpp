#include "compute/cpu/measuring/error_curve.h"

#include "compute/core/norm.h"
#include "compute/cpu/product/patches.h"
#include "compute/cpu/subnormals.h"

#include <cmath>

namespace spamm::cpu {
namespace {

/// Adds to each threshold's entry the squared norm of the patch's bands up to that threshold.
template <typename Real>
void addSquaredErrors(const PatchSums<Real>& sums, std::span<double> skipped, std::span<double> squares)
{
    const FlushSubnormals flush(Flush::Results);
    for (const Index tile : sums.busyTiles()) {
        std::ranges::fill(skipped, 0.0);
        double square = 0.0;
        for (Index band = 0; band < std::ssize(squares); ++band) {
            if (const Real* sum = sums.bandsOf(tile)[band]) {
                square = kernels().of<Real>().addAndSquare({sum, skipped.size()}, skipped.data());
            }
            squares[band] += square;
        }
    }
}

template <typename Real>
std::vector<double> skippingErrorsAs(const TileMatrix& a, const TileMatrix& b, std::span<const double> thresholds,
                                     const Progress& progress)
{
    // Band t holds the products that threshold t is the first to skip.
    std::vector<double> floors{positiveThreshold(0.0)};
    std::ranges::transform(thresholds, std::back_inserter(floors), positiveThreshold);
    const Index edge = a.edge();
    const Lift lift = liftOf(a, b, std::numeric_limits<Real>::max_exponent - 1);
    const PatchPlan plan(a.norms(), b.norms(), a.layout().tile, floors.front(),
                         std::min(std::ssize(floors), a.norms().cols()) * Index{sizeof(Real)}, progress);
    Workshops<Real> workshops({a, a.norms(), {edge, std::ldexp(Real{1}, lift.a)}},
                              {b, b.norms(), {edge, std::ldexp(Real{1}, lift.b)}}, {floors}, plan);

    // Sums for fixed groups of patches, not for threads, come out the same in every run.
    constexpr Index mostGroups = 1024;
    Grid<double> squares(std::min(plan.count(), mostGroups), std::ssize(thresholds));
    HostMatrix<double> skipped(threadCount(), edge * edge);
    parallelFor(squares.rows(), progress, "Measuring the error curve", [&](Index group) {
        for (Index number = group; number < plan.count(); number += squares.rows()) {
            addSquaredErrors(workshops.sumsOf(number, plan[number], progress),
                             std::span(skipped.at(threadIndex(), 0), edge * edge), squares.row(group));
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

} // namespace

std::vector<double> skippingErrorsOf(const TileMatrix& a, const TileMatrix& b, std::span<const double> thresholds,
                                     const Progress& progress)
{
    return a.layout().precision == Precision::Fp64 ? skippingErrorsAs<double>(a, b, thresholds, progress)
                                                   : skippingErrorsAs<float>(a, b, thresholds, progress);
}

} // namespace spamm::cpu
