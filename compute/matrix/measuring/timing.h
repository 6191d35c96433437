#pragma once

#include <functional>

namespace spamm {

/// Of the seconds that several runs took.
struct Timing {
    double median = 0.0;
    double fastest = 0.0;
    double slowest = 0.0;

    /// One slow run does not move a median. If most are slow, something else has had the device.
    bool isSteady() const { return median <= 1.3 * fastest; }
};

/// From the seconds that `run` returns, after a warm-up. Short runs that are not steady are taken again, up to twice.
Timing timingOf(const std::function<double()>& run);

} // namespace spamm
