#include "compute/solvers/ground_state/mending.h"

#include <cmath>

namespace spamm {
namespace {

/// Chebyshev's iteration for A·Δ + Δ·A = R. The left side multiplies each entry of Δ by the distances of its two
/// orbitals from the middle of the gap. With the larger of the bands' reaches as the unit, that is 2 at most.
struct ResponsePlan {
    explicit ResponsePlan(const NearMiss& miss)
        : unit(std::max(miss.bands.upperBound - miss.bands.gap.middle(),
                        miss.bands.gap.middle() - miss.bands.lowerBound)),
          centre(1.0 + miss.bands.gap.width() / unit / 2),
          radius(2.0 - centre),
          // What is left of the old error should be small beside those of the new steps.
          degree(std::ceil(std::acosh(3 * std::max(miss.excess, 1.0)) / std::acosh(centre / radius)))
    {
    }

    double unit;
    double centre;
    double radius;
    double degree;
};

DeviceResult responseTo(Stepper& stepper, const DeviceMatrix& a, const DeviceMatrix& r, const ResponsePlan& plan,
                        double weight)
{
    DeviceResult last;
    DeviceResult before;
    DeviceResult half;
    DeviceResult whole;
    DeviceResult rest;
    stepper.combine({.first = {&r, 1.0 / plan.centre}, .isSymmetric = true}, weight, last);
    double momentum = 2.0;
    for (Index step = 1; step < std::llround(plan.degree); ++step) {
        stepper.report("Mending");
        momentum = 1.0 / (1.0 - momentum * std::pow(plan.radius / plan.centre / 2, 2));
        const double stride = momentum / plan.centre;
        stepper.take({.kind = StepKind::Response,
                      .left = &a,
                      .right = last.matrix.get(),
                      .weight = weight,
                      .factor = -stride,
                      .addend = {last.matrix.get(), momentum / 2},
                      .reachesResult = false},
                     half);
        stepper.combine({.first = {half.matrix.get()},
                         .second = {half.matrix.get(), 1.0, Reading::Transposed},
                         .isSymmetric = true},
                        weight, whole);
        stepper.combine({.first = {&r, stride}, .second = {before.matrix.get(), 1.0 - momentum}, .isSymmetric = true},
                        weight, rest);
        stepper.combine({.first = {whole.matrix.get()}, .second = {rest.matrix.get()}, .isSymmetric = true}, weight,
                        before);
        std::swap(before, last);
    }
    return last;
}

} // namespace

bool NearMiss::isWorthMending() const
{
    if (!x.matrix || !(bands.gap.width() > 0.0)) {
        return false;
    }
    // All in squares of X. The larger the error, the less a product with it can skip.
    const ResponsePlan plan(*this);
    const double ofMending = 4.0 + (plan.degree - 1.0) * std::min(0.2 + excess / 6, 1.5);
    const double ofStartingAgain = 7.0 + 3.5 * std::log(plan.unit / bands.gap.width());
    return ofMending < ofStartingAgain;
}

DeviceResult mended(Stepper& stepper, NearMiss miss, std::shared_ptr<const DeviceMatrix> h, const EnergyScale& scale,
                    MendingWeights weights)
{
    // Much of the error lies in tiles just below the old threshold, and the correction must keep those.
    weights.early = std::min(weights.early, weights.late / 12);
    stepper.report("Mending");
    const ResponsePlan plan(miss);
    const double ruinous = std::sqrt(static_cast<double>(stepper.size()));
    DeviceResult a;
    stepper.combine({.first = {h.get(), scale.unit / plan.unit},
                     .identity = (scale.origin - miss.bands.gap.middle()) / plan.unit,
                     .isSymmetric = true},
                    weights.early, a);
    h.reset();
    DeviceResult x = stepper.scaled(*std::exchange(miss.x, {}).matrix, 1.0, weights.late);
    DeviceResult u;
    stepper.combine({.first = {x.matrix.get(), -2.0}, .identity = 1.0, .isSymmetric = true}, weights.late, u);

    // Within the bands, McWeeny's step.
    DeviceResult fault;
    stepper.take({StepKind::Defect,
                  x.matrix.get(),
                  x.matrix.get(),
                  weights.late,
                  true,
                  1.0,
                  {x.matrix.get(), -1.0},
                  0.0,
                  ruinous},
                 fault);
    stepper.take({StepKind::Purity, u.matrix.get(), fault.matrix.get(), weights.late, true, 1.0, {x.matrix.get()}},
                 fault);
    std::swap(x, fault);

    // Across the gap, the commutator is the error times the difference of the two energies.
    DeviceResult other;
    stepper.take(
        {.kind = StepKind::Commutator, .left = a.matrix.get(), .right = x.matrix.get(), .weight = weights.early},
        other);
    stepper.combine({.first = {other.matrix.get()}, .second = {other.matrix.get(), -1.0, Reading::Transposed}},
                    weights.early, fault);
    other = {};
    stepper.take({.kind = StepKind::Rotation,
                  .left = u.matrix.get(),
                  .right = fault.matrix.get(),
                  .weight = weights.early,
                  .isSymmetric = true,
                  .ruinousError = ruinous},
                 fault);
    const double rough = stepper.budget().weightFor(1e-2 * (plan.centre - plan.radius));
    stepper.take({.kind = StepKind::Distance,
                  .left = a.matrix.get(),
                  .right = u.matrix.get(),
                  .weight = std::max(rough, weights.early),
                  .isSymmetric = true,
                  .reachesResult = false},
                 a);
    u = {};
    fault = responseTo(stepper, *a.matrix, *fault.matrix, plan, weights.early);
    stepper.combine({.first = {x.matrix.get()}, .second = {fault.matrix.get(), -1.0}, .isSymmetric = true},
                    weights.late, other);
    return other;
}

} // namespace spamm
