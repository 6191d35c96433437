#include "compute/solvers/temperature/chebyshev.h"

#include <unsupported/Eigen/FFT>

#include <cmath>
#include <complex>
#include <numbers>

namespace spamm {

std::vector<double> chebyshevSeries(const std::function<double(double)>& function, Index nodes)
{
    const double angle = std::numbers::pi / static_cast<double>(nodes);
    std::vector<double> values(2 * nodes);
    for (Index node = 0; node < nodes; ++node) {
        values[node] = values[2 * nodes - 1 - node] = function(std::cos(angle * (static_cast<double>(node) + 0.5)));
    }
    std::vector<std::complex<double>> waves;
    Eigen::FFT<double>().fwd(waves, values);
    std::vector<double> series(nodes);
    for (Index order = 0; order < nodes; ++order) {
        const double shift = -angle * static_cast<double>(order) / 2;
        series[order] = (waves[order] * std::polar(1.0, shift)).real() / static_cast<double>(nodes);
    }
    series.front() /= 2;
    return series;
}

Index degreeFor(std::span<const double> series, double tolerance)
{
    // The rounding of thousands of terms would add up too.
    constexpr double noise = 3e-16;
    Index degree = std::ssize(series) - 1;
    for (double tail = 0.0; degree > 1; --degree) {
        tail += std::max(std::abs(series[degree]) - noise, 0.0);
        if (tail > tolerance) {
            break;
        }
    }
    return degree;
}

} // namespace spamm
