#include "tests/benchmarks/meters.h"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <span>
#include <vector>

namespace spamm::benchmarks {
namespace {

double peakResidentBytes()
{
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kibibytes = 0.0;
    status >> kibibytes;
    return 1024 * kibibytes;
}

} // namespace

Milliseconds timed(Index runs, const std::function<void(Index)>& run)
{
    std::vector<double> times;
    for (Index index = 0; index < runs; ++index) {
        const auto start = std::chrono::steady_clock::now();
        run(index);
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    const double first = times.front();
    const double longest = std::ranges::max(std::span(times).last(std::max<Index>(runs - 1, 1)));
    std::ranges::sort(times);
    return {times[runs / 2], first, longest};
}

double peakGrowthDuring(const std::function<void()>& work)
{
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5"; // Resets the peak to the present size.
    const double before = peakResidentBytes();
    work();
    return peakResidentBytes() - before;
}

} // namespace spamm::benchmarks
