#pragma once

#include <algorithm>
#include <cmath>

// Of an orbital whose energy lies x·kT above the chemical potential.
namespace spamm {

inline double fermi(double x)
{
    const double tail = std::exp(-std::abs(x));
    return (x > 0.0 ? tail : 1.0) / (1.0 + tail);
}

/// −f·ln f − (1 − f)·ln(1 − f).
inline double entropyOfLevel(double x)
{
    const double distance = std::min(std::abs(x), 800.0);
    return std::log1p(std::exp(-distance)) + distance * fermi(distance);
}

/// Where a rising function reaches zero between two points, or the point at which it comes closest.
template <typename Function>
double zeroOf(const Function& rising, double low, double high)
{
    for (int halving = 0; halving < 64; ++halving) {
        const double middle = (low + high) / 2;
        (rising(middle) < 0.0 ? low : high) = middle;
    }
    return (low + high) / 2;
}

} // namespace spamm
