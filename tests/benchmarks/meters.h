#pragma once

#include "compute/core/index.h"

#include <functional>

namespace spamm::benchmarks {

struct Milliseconds {
    double median;
    double first;
    double longestAfterFirst;
};

/// Calls run(0) … run(runs − 1).
Milliseconds timed(Index runs, const std::function<void(Index)>& run);

/// By how many bytes the work raises the resident memory of the process, at its peak.
double peakGrowthDuring(const std::function<void()>& work);

} // namespace spamm::benchmarks
