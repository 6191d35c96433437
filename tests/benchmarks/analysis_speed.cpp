#include "compute/studies/measurement.h"
#include "tests/benchmarks/benchmarks.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace spamm::benchmarks {
namespace {

struct Milliseconds {
    double median;
    double longest;
};

Milliseconds timed(Index runs, const std::function<void(Index)>& run)
{
    std::vector<double> times;
    for (Index index = 0; index < runs; ++index) {
        const auto start = std::chrono::steady_clock::now();
        run(index);
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::ranges::sort(times);
    return {times[runs / 2], times.back()};
}

Index countByTripleLoop(const NormMaps& maps, double threshold)
{
    const Grid<double>& a = maps.a->norms;
    const Grid<double>& b = maps.b->norms;
    Index valid = 0;
    for (Index i = 0; i < a.rows(); ++i) {
        for (Index l = 0; l < a.cols(); ++l) {
            for (Index j = 0; j < b.cols(); ++j) {
                valid += a(i, l) * b(l, j) >= threshold ? 1 : 0;
            }
        }
    }
    return valid;
}

} // namespace

void printSliderStep(const DevicePtr& backend, Index n)
{
    constexpr Index positions = 49;
    const std::string spec = noisy(fmt::format("alg:n={}", n));
    const auto analysis = analyse(backend, spec, spec);
    const auto cutAt = [](Index position) { return Cut::ratio(static_cast<double>(position + 1) / (positions + 1)); };

    const Milliseconds step = timed(positions, [&](Index position) { analysis->evaluate(cutAt(position), {}); });
    const Milliseconds selection =
        timed(positions, [&](Index position) { analysis->thresholdFor(cutAt(position), {}); });
    const double threshold = analysis->thresholdFor(Cut::ratio(0.1), {});
    Index valid = 0;
    const Milliseconds pass = timed(3, [&](Index) { valid += countByTripleLoop(analysis->maps(), threshold); });
    fmt::print("- Slider step at n={}: median {:.1f} ms, longest {:.1f} ms over {} ratios. The threshold alone takes "
               "{:.2f} ms: {:.0f}× faster than 20 passes of the triple loop ({:.1f} ms each, counting {} products).\n",
               n, step.median, step.longest, positions, selection.median, 20 * pass.median / selection.median,
               pass.median, valid / 3);
}

void printSweepCost(const DevicePtr& backend)
{
    const auto analysis = analyse(backend, noisy(exponential), noisy(exponential));
    const Index runs = backend->kind() == BackendChoice::Cuda ? 7 : 1;
    Measurement measurement(analysis, {});
    const Milliseconds sweep = timed(runs, [&](Index) { measurement.sweep(analysis->spacedTargets(64), {}); });

    // Dense libraries can be far slower on subnormal values, which would flatter the sweep, so both are shown.
    const auto denseOn = [&](const Analysis& operands) {
        const auto multiplier = backend->load(operands.problem(), operands.maps(), {});
        return timed(runs, [&](Index) { multiplier->timeDense({}); }).median;
    };
    const double dense = denseOn(*analysis);
    const double denseOnNormals = denseOn(*analyse(backend, noisy("alg:n=8192"), noisy("alg:n=8192")));
    fmt::print("- Sweep of 64 points on {}: {:.0f} ms, which is {:.2f}× its dense product and {:.2f}× a dense product "
               "without subnormal values.\n",
               exponential, sweep.median, sweep.median / dense, sweep.median / denseOnNormals);
}

} // namespace spamm::benchmarks
