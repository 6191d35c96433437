#include "compute/solvers/overlap/conditioning.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {
namespace {

/// Over the largest. Below this, an eigenvalue is lost in the rounding of the entries.
constexpr double leastEigenvalue = 1e-14;
constexpr const char* remedyForDependence = "leave out the functions that the others nearly span";

} // namespace

Conditioning::Conditioning(NamedMatrix overlap, const Spectrum& spectrum)
    : m_overlap(std::move(overlap)), m_scale(spectrum.upperBound())
{
    if (spectrum.lowestSeen() <= leastEigenvalue * spectrum.highestSeen()) {
        refuseAsIndefinite(spectrum.lowestSeen());
    }
    m_smallest = spectrum.lowestSeen() / m_scale;
}

double Conditioning::growth() const
{
    // Beyond fp32's range, only fp64 will do.
    const bool isExtreme = std::abs(std::log10(m_scale)) > 12;
    return std::max(isExtreme ? 1e6 : 1.0, 0.1 / m_smallest);
}

std::string Conditioning::blame() const
{
    constexpr double nearlyDependent = 1e-6;
    return m_smallest > nearlyDependent
               ? ""
               : fmt::format("the basis is nearly linearly dependent: {} has a condition number of {:.0e}",
                             m_overlap.name, 1.0 / m_smallest);
}

void Conditioning::learnFrom(const Operator& inverse, const Probes& probes)
{
    Vectors direction = inverse(probes.gaussian());
    for (int power = 1; power < 4; ++power) {
        direction = inverse(direction.scaled(1.0 / direction.norm()));
    }
    const double quotient = direction.dot(overlap() * direction) / direction.dot(direction);
    if (quotient <= leastEigenvalue * m_scale) {
        refuseAsIndefinite(quotient);
    }
    m_smallest = std::fmin(m_smallest, quotient / m_scale);
}

void Conditioning::retryOrRefuse(ErrorBudget& budget) const
{
    if (budget.tighten(INFINITY)) {
        return;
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

void Conditioning::refuseAsIndefinite(double eigenvalue) const
{
    // The digits and the small entries that a program leaves out can make a zero slightly negative.
    constexpr double mostNoise = 1e-6;
    const std::string cause = eigenvalue < -mostNoise * std::abs(m_scale)
                                  ? "or less, which no overlap matrix has"
                                  : fmt::format("or less, so the basis is linearly dependent; {}", remedyForDependence);
    throw InputError(fmt::format("{} is not positive definite: it has an eigenvalue of {:.3g} {}", m_overlap.name,
                                 eigenvalue, cause));
}

double stretchFor(double lowest)
{
    // With more, the largest eigenvalues would land so near 0 that their errors would count too much.
    constexpr double leastFolded = 0.1;
    const double x = std::max(lowest, leastFolded);
    return std::sqrt(3.0 / (1.0 + x + x * x));
}

double lowestAfter(double lowest, double stretch)
{
    const auto after = [stretch](double x) { return stretch * x * (3.0 - std::pow(stretch * x, 2)) / 2; };
    return std::min(after(lowest), after(1.0));
}

} // namespace spamm
