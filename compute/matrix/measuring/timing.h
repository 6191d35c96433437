#pragma once

#include <functional>

namespace spamm {

/// Of the seconds that several runs took.
struct Timing {
    double median = 0.0;
    double fastest = 0.0;
    double slowest = 0.0;
};

/// From the seconds that `run` returns, after a warm-up.
Timing timingOf(const std::function<double()>& run);

} // namespace spamm
