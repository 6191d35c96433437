#include "compute/solvers/root_finder.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {
namespace {

/// Over the largest. Below this, an eigenvalue is lost in the rounding of the entries.
constexpr double leastEigenvalue = 1e-14;
constexpr Index mostIterations = 60;
constexpr const char* remedyForDependence = "leave out the functions that the others nearly span";

/// T = (3a·I − a³·Z·Y) ÷ 2 takes a root x of Z·Y's eigenvalues to a·x·(3 − a²x²) ÷ 2. This stretch a takes both ends of
/// [lowest, 1] to one value, which about halves the iterations (Chen and Chow, 2014).
double stretchFor(double lowest)
{
    // With more, the largest eigenvalues would land so near 0 that their errors would count too much.
    constexpr double leastFolded = 0.1;
    const double x = std::max(lowest, leastFolded);
    return std::sqrt(3.0 / (1.0 + x + x * x));
}

/// ‖Z·Y − I‖ ÷ √n, from the norm and the trace of T.
double residualOf(const ResultFigures& t, double stretch, Index size)
{
    const auto n = static_cast<double>(size);
    const double cube = std::pow(stretch, 3);
    const double settled = (3 * stretch - cube) / 2;
    return 2 / cube * std::sqrt(std::abs(t.norm * t.norm - 2 * settled * t.trace + settled * settled * n) / n);
}

} // namespace

RootFinder::RootFinder(Stepper& stepper, NamedMatrix overlap, const Spectrum& spectrum)
    : m_stepper(stepper), m_overlap(std::move(overlap)), m_scale(spectrum.upperBound())
{
    if (spectrum.lowestSeen() <= leastEigenvalue * spectrum.highestSeen()) {
        refuseAsIndefinite(spectrum.lowestSeen());
    }
    m_smallest = spectrum.lowestSeen() / m_scale;
}

double RootFinder::growth() const
{
    // Beyond fp32's range, only fp64 will do.
    const bool isExtreme = std::abs(std::log10(m_scale)) > 12;
    return std::max(isExtreme ? 1e6 : 1.0, 0.1 / m_smallest);
}

std::string RootFinder::blame() const
{
    constexpr double nearlyDependent = 1e-6;
    return m_smallest > nearlyDependent
               ? ""
               : fmt::format("the basis is nearly linearly dependent: {} has a condition number of {:.0e}",
                             m_overlap.name, 1.0 / m_smallest);
}

std::optional<DeviceResult> RootFinder::attempt(double laterGrowth)
{
    const double weight = 1.0 / (growth() * laterGrowth);
    DeviceResult z;
    const bool hasConverged = iterate(weight, z);
    learnSmallestFrom(*z.matrix);
    ErrorBudget& budget = m_stepper.budget();
    if (!budget.allowsFor(growth() * laterGrowth)) {
        return std::nullopt;
    }
    if (hasConverged) {
        // Taking one triangle instead would cost as many digits as the root of the condition number has.
        DeviceResult symmetric;
        m_stepper.combine(
            {.first = {z.matrix.get(), 0.5}, .second = {z.matrix.get(), 0.5, Reading::Transposed}, .isSymmetric = true},
            weight, symmetric);
        return symmetric;
    }
    if (budget.tighten(INFINITY)) {
        return std::nullopt;
    }
    if (!budget.promises()) {
        throw InputError(fmt::format("{} is not positive definite once tiles below the threshold are left out: its "
                                     "inverse root diverges; choose a smaller threshold, or ask for an error",
                                     m_overlap.name));
    }
    throw InputError(fmt::format("{} is not positive definite within the precision of {}, so the basis is linearly "
                                 "dependent, or nearly so; {}",
                                 m_overlap.name, nameOf(ofEntries(budget.precision())),
                                 budget.precision() == Precision::Fp32 ? "choose fp64" : remedyForDependence));
}

bool RootFinder::iterate(double weight, DeviceResult& z)
{
    DeviceResult y;
    DeviceResult t;
    m_stepper.combine({.first = {&overlap(), 1.0 / m_scale}, .isSymmetric = true}, weight, y);
    double lowest = std::sqrt(m_smallest);
    for (Index iteration = 0; iteration < mostIterations; ++iteration) {
        m_stepper.report("Finding the inverse root");
        const double stretch = stretchFor(lowest);
        const double factor = -std::pow(stretch, 3) / 2;
        const auto ofT = [&](const ResultFigures& figures) { return residualOf(figures, stretch, m_stepper.size()); };
        if (iteration == 0) {
            m_stepper.combine({.first = {y.matrix.get(), factor}, .identity = 1.5 * stretch, .isSymmetric = true},
                              weight, t);
        } else {
            m_stepper.take({.kind = StepKind::RootResidual,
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
            m_stepper.take({kind, left.matrix.get(), right.matrix.get(), weight}, replaced,
                           [=](const ResultFigures&) { return residual; });
        };
        const bool isLast = residual < 0.1 && isLastStep(*t.matrix, stretch);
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
        lowest = stretch * lowest * (3.0 - std::pow(stretch * lowest, 2)) / 2;
        lowest = std::min(lowest, stretch * (3.0 - stretch * stretch) / 2);
    }
    return false;
}

/// Probes the next Z·Y, which is T·(Z·Y)·T, to spare two products.
bool RootFinder::isLastStep(const DeviceMatrix& t, double stretch) const
{
    const Vectors& g = m_stepper.probes().gaussian();
    const Vectors twice = t * (t * g);
    Vectors next = twice.scaled(3 / (stretch * stretch));
    next.addProduct(-2 / std::pow(stretch, 3), t, twice);
    next.add(-1.0, g);
    // One eigenvalue that lags behind is little beside n others, but then outweighs them in Z.
    constexpr double mostLag = 0.05;
    return next.norm() <= std::min(mostLag, m_stepper.budget().closeEnough() * std::sqrt(m_stepper.size()));
}

/// Z is largest where S is smallest, and grows without end where S is negative.
void RootFinder::learnSmallestFrom(const DeviceMatrix& z)
{
    Vectors direction = z * m_stepper.probes().gaussian();
    for (int power = 1; power < 4; ++power) {
        direction = z * direction.scaled(1.0 / direction.norm());
    }
    const double quotient = direction.dot(overlap() * direction) / direction.dot(direction);
    if (quotient <= leastEigenvalue * m_scale) {
        refuseAsIndefinite(quotient);
    }
    m_smallest = std::fmin(m_smallest, quotient / m_scale);
}

void RootFinder::refuseAsIndefinite(double eigenvalue) const
{
    // The digits and the small entries that a program leaves out can make a zero slightly negative.
    constexpr double mostNoise = 1e-6;
    const std::string cause = eigenvalue < -mostNoise * std::abs(m_scale)
                                  ? "or less, which no overlap matrix has"
                                  : fmt::format("or less, so the basis is linearly dependent; {}", remedyForDependence);
    throw InputError(fmt::format("{} is not positive definite: it has an eigenvalue of {:.3g} {}", m_overlap.name,
                                 eigenvalue, cause));
}

} // namespace spamm
