#include "compute/solvers/overlap/root_finder.h"

#include <cmath>

namespace spamm {
namespace {

constexpr Index mostIterations = 60;

/// ‖Z·Y − I‖ ÷ √n, from the norm and the trace of T.
double residualOf(const ResultFigures& t, double stretch, Index size)
{
    const auto n = static_cast<double>(size);
    const double cube = std::pow(stretch, 3);
    const double settled = (3 * stretch - cube) / 2;
    return 2 / cube * std::sqrt(std::abs(t.norm * t.norm - 2 * settled * t.trace + settled * settled * n) / n);
}

/// Probes the next Z·Y, which is T·(Z·Y)·T, to spare two products.
bool isLastStep(Stepper& stepper, const DeviceMatrix& t, double stretch)
{
    const Vectors& g = stepper.probes().gaussian();
    const Vectors twice = t * (t * g);
    Vectors next = twice.scaled(3 / (stretch * stretch));
    next.addProduct(-2 / std::pow(stretch, 3), t, twice);
    next.add(-1.0, g);
    // One eigenvalue that lags behind is little beside n others, but then outweighs them in Z.
    constexpr double mostLag = 0.05;
    return next.norm() <= std::min(mostLag, stepper.budget().closeEnough() * std::sqrt(stepper.size()));
}

/// Returns whether it has converged. Z is not quite symmetric.
bool iterateCoupled(Stepper& stepper, const Conditioning& s, double weight, DeviceResult& z)
{
    DeviceResult y;
    DeviceResult t;
    stepper.combine({.first = {&s.overlap(), 1.0 / s.scale()}, .isSymmetric = true}, weight, y);
    double lowest = std::sqrt(s.smallest());
    for (Index iteration = 0; iteration < mostIterations; ++iteration) {
        stepper.report("Finding the inverse root");
        const double stretch = stretchFor(lowest);
        const double factor = -std::pow(stretch, 3) / 2;
        const auto ofT = [&](const ResultFigures& figures) { return residualOf(figures, stretch, stepper.size()); };
        if (iteration == 0) {
            stepper.combine({.first = {y.matrix.get(), factor}, .identity = 1.5 * stretch, .isSymmetric = true}, weight,
                            t);
        } else {
            stepper.take({.kind = StepKind::RootResidual,
                          .left = z.matrix.get(),
                          .right = y.matrix.get(),
                          .weight = weight,
                          .factor = factor,
                          .identity = 1.5 * stretch},
                         t, ofT);
        }
        const double residual = ofT(t.figures);
        if (!(residual < 1e3)) {
            return false;
        }
        const auto advance = [&](StepKind kind, const DeviceResult& left, const DeviceResult& right,
                                 DeviceResult& replaced) {
            stepper.take({kind, left.matrix.get(), right.matrix.get(), weight}, replaced,
                         [=](const ResultFigures&) { return residual; });
        };
        const bool isLast = residual < 0.1 && isLastStep(stepper, *t.matrix, stretch);
        if (!isLast) {
            advance(StepKind::Root, y, t, y);
        }
        if (iteration == 0) {
            std::swap(z, t);
        } else {
            advance(StepKind::InverseRoot, t, z, z);
        }
        if (isLast) {
            return true;
        }
        lowest = lowestAfter(lowest, stretch);
    }
    return false;
}

} // namespace

std::optional<DeviceResult> symmetricRoot(Stepper& stepper, Conditioning& s, double laterGrowth)
{
    const double weight = 1.0 / (s.growth() * laterGrowth);
    DeviceResult z;
    const bool hasConverged = iterateCoupled(stepper, s, weight, z);
    s.learnFrom(operatorOf(*z.matrix), stepper.probes());
    if (!stepper.budget().allowsFor(s.growth() * laterGrowth)) {
        return std::nullopt;
    }
    if (!hasConverged) {
        s.retryOrRefuse(stepper.budget());
        return std::nullopt;
    }
    // Taking one triangle instead would cost as many digits as the root of the condition number has.
    DeviceResult symmetric;
    stepper.combine(
        {.first = {z.matrix.get(), 0.5}, .second = {z.matrix.get(), 0.5, Reading::Transposed}, .isSymmetric = true},
        weight, symmetric);
    return symmetric;
}

} // namespace spamm
