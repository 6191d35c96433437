#include "compute/solvers/temperature/fermi_plan.h"

#include "compute/solvers/temperature/chebyshev.h"
#include "compute/solvers/temperature/occupation.h"

#include <bit>

namespace spamm {
namespace {

constexpr Index nodesOfSearch = 1024;

/// Its powers, those of the stride, and the products that join them.
Index productsOfSeries(Index degree)
{
    const Index stride = FermiPlan::strideFor(degree);
    const Index strides = degree / stride;
    return stride - 1 + std::max<Index>(2 * strides - 1, 0);
}

} // namespace

FermiPlan::FermiPlan(double potential, double temperature, double doubt, double tolerance)
    : m_potential(potential), m_temperature(temperature)
{
    const double reach = (doubt + std::log(2.0 / tolerance)) * temperature;
    double low = std::clamp(potential - reach, 0.0, 1.0);
    double high = std::clamp(potential + reach, 0.0, 1.0);
    std::size_t bestFolds = 0;
    Index fewest = std::numeric_limits<Index>::max();
    constexpr int mostUseless = 3;
    for (int useless = 0; useless < mostUseless && high > low;) {
        m_widths.push_back(high - low);
        if (const std::optional<Index> degree = high - low > 0.02 ? degreeNeeded(doubt, tolerance) : std::nullopt) {
            const Index products = std::ssize(m_folds) + productsOfSeries(*degree);
            useless = products < fewest ? 0 : useless + 1;
            // Among equals, a lower degree holds fewer matrices.
            if (products <= fewest) {
                std::tie(fewest, bestFolds, m_degree) = std::tuple(products, m_folds.size(), *degree);
            }
        } else if (high - low > 0.9) {
            ++useless;
        }
        const Fold& fold = m_folds.emplace_back(Fold::around(low, high));
        low = fold(low);
        high = fold(high);
    }
    m_folds.erase(m_folds.begin() + static_cast<std::ptrdiff_t>(bestFolds), m_folds.end());
    m_widths.resize(bestFolds + 1, 1.0);
    m_degree = std::max<Index>(m_degree, 1);
}

std::vector<double> FermiPlan::seriesOf(const std::function<double(double)>& function, double shift) const
{
    std::vector<double> series =
        seriesAt(function, shift, static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(2 * m_degree + 2))));
    series.resize(m_degree + 1);
    return series;
}

Index FermiPlan::strideFor(Index degree)
{
    return std::max<Index>(std::llround(std::sqrt(2.0 * static_cast<double>(degree))), 2);
}

std::vector<double> FermiPlan::seriesAt(const std::function<double(double)>& function, double shift, Index nodes) const
{
    const auto ofY = [&](double y) {
        return function((m_potential - unfolded(m_folds, (y + 1.0) / 2)) / m_temperature - shift);
    };
    return chebyshevSeries(ofY, nodes);
}

std::optional<Index> FermiPlan::degreeNeeded(double doubt, double tolerance) const
{
    Index degree = 0;
    for (const double shift : {-doubt, 0.0, doubt}) {
        degree = std::max(degree, degreeFor(seriesAt(fermi, shift, nodesOfSearch), tolerance));
    }
    return degree < nodesOfSearch / 2 ? std::optional(degree) : std::nullopt;
}

} // namespace spamm
