#include "compute/solvers/check/step_filter.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

namespace spamm {
namespace {

/// Falls from π at the lower bound to 0 at the upper one.
double angleOf(double energy, const Bands& bands)
{
    return 2 * std::atan2(std::sqrt(std::max(bands.upperBound - energy, 0.0)),
                          std::sqrt(std::max(energy - bands.lowerBound, 0.0)));
}

} // namespace

double StepFilter::resolvingDegree(const Bands& bands)
{
    return 2.0 / (angleOf(bands.gap.homo, bands) - angleOf(bands.gap.lumo, bands));
}

StepFilter::StepFilter(const Bands& bands, Index degree)
    : m_centre((bands.lowerBound + bands.upperBound) / 2 - bands.gap.middle()),
      m_radius((bands.upperBound - bands.lowerBound) / 2)
{
    const double homo = angleOf(bands.gap.homo, bands);
    const double lumo = angleOf(bands.gap.lumo, bands);
    // The Fourier series of a step under Kaiser's window, whose main lobe just fits into the gap.
    const auto length = static_cast<double>(degree + 1);
    constexpr double ofNoWindow = 1.6;
    const double shape = std::sqrt(std::max(std::pow(length * (homo - lumo) / 2, 2) - ofNoWindow * ofNoWindow, 0.0));
    for (Index order = 1; order <= degree; ++order) {
        const auto k = static_cast<double>(order);
        const double window = std::cyl_bessel_i(0.0, shape * std::sqrt(1.0 - std::pow(k / length, 2)));
        m_coefficients.push_back(-window * std::sin(k * (homo + lumo) / 2) / k);
    }
    const auto rangeBetween = [&](double from, double to) {
        const Index samples = 8 + static_cast<Index>(4 * length * (to - from));
        std::vector<double> values(samples + 1);
        for (Index sample = 0; sample <= samples; ++sample) {
            values[sample] = at(std::lerp(from, to, static_cast<double>(sample) / static_cast<double>(samples)));
        }
        return std::ranges::minmax(values);
    };
    const auto occupied = rangeBetween(homo, std::numbers::pi);
    const auto other = rangeBetween(0.0, lumo);
    m_leastRise = std::max(occupied.min - other.max, 0.0);
    m_mostRise = occupied.max - other.min;
}

Vectors StepFilter::of(const Operator& shifted, const Vectors& vectors) const
{
    const auto next = [&](const Vectors& last, double factor) {
        Vectors product = shifted(last);
        product.add(-factor * m_centre / m_radius, last, factor / m_radius);
        return product;
    };
    Vectors before = vectors.copy();
    Vectors term = next(vectors, 1.0);
    Vectors sum = term.scaled(m_coefficients.front());
    for (const double coefficient : std::span(m_coefficients).subspan(1)) {
        before.add(1.0, next(term, 2.0), -1.0);
        std::swap(before, term);
        sum.add(coefficient, term);
    }
    return sum;
}

/// Clenshaw's recurrence.
double StepFilter::at(double angle) const
{
    const double x = std::cos(angle);
    double last = 0.0;
    double before = 0.0;
    for (const double coefficient : std::views::reverse(m_coefficients)) {
        before = std::exchange(last, coefficient + 2 * x * last - before);
    }
    return x * last - before;
}

} // namespace spamm
