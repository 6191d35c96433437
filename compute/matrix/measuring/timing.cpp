#include "compute/matrix/measuring/timing.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>
#include <vector>

namespace spamm {

namespace {

Timing timingOfRuns(const std::function<double()>& run, std::size_t count)
{
    std::vector<double> seconds(count);
    std::ranges::generate(seconds, run);
    // A GPU at its power limit lowers its clock, and whatever is timed next would inherit that.
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::min(0.08, 4 * std::reduce(seconds.begin(), seconds.end()))));
    std::ranges::sort(seconds);
    return {seconds[seconds.size() / 2], seconds.front(), seconds.back()};
}

} // namespace

Timing timingOf(const std::function<double()>& run)
{
    // Short runs are repeated more often, since they are the noisier; one of over a second is not worth waiting for
    // thrice.
    constexpr double secondsToSpend = 0.25;
    const double warmUp = run();
    const std::size_t count =
        static_cast<std::size_t>(std::clamp(secondsToSpend / warmUp, warmUp > 1.0 ? 1.0 : 3.0, 25.0)) | 1U;
    Timing timing = timingOfRuns(run, count);
    for (int retake = 0; retake < 2 && !timing.isSteady(); ++retake) {
        const Timing again = timingOfRuns(run, count);
        timing = again.median < timing.median ? again : timing;
    }
    return timing;
}

} // namespace spamm
