#include "compute/lab/studies/sweep/sweep.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/meters.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm::benchmarks {
namespace {

Grid<double> denseMapOf(const SparseGrid<double>& map)
{
    Grid<double> dense(map.rows(), map.cols());
    for (Index i = 0; i < map.rows(); ++i) {
        for (const Index j : map.row(i).cols) {
            dense(i, j) = map(i, j);
        }
    }
    return dense;
}

Index countByTripleLoop(const Grid<double>& a, const Grid<double>& b, double threshold)
{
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

    const Milliseconds step =
        timed(positions, [&](Index position) { analysis->evaluate(cutAt(position), CutMaps::WorkloadAndBounds, {}); });
    const Milliseconds selection =
        timed(positions, [&](Index position) { analysis->thresholdFor(cutAt(position), {}); });
    const double threshold = analysis->thresholdFor(Cut::ratio(0.1), {});
    Index valid = 0;
    const Grid<double> map = denseMapOf(analysis->maps().a->norms);
    const Milliseconds pass = timed(3, [&](Index) { valid += countByTripleLoop(map, map, threshold); });
    fmt::print("- Slider step at n={}: median {:.1f} ms, first {:.1f} ms, longest of the others {:.1f} ms over {} "
               "ratios. The threshold alone takes "
               "{:.2f} ms: {:.0f}× faster than 20 passes of the triple loop ({:.1f} ms each, counting {} products).\n",
               n, step.median, step.first, step.longestAfterFirst, positions, selection.median,
               20 * pass.median / selection.median, pass.median, valid / 3);
}

void printSweepCost(const DevicePtr& backend)
{
    const auto analysis = analyse(backend, noisy(exponential), noisy(exponential));
    const Index runs = backend->kind() == BackendChoice::Cuda ? 7 : 1;
    Measurement measurement(analysis, {});
    const Milliseconds sweep =
        timed(runs, [&](Index) { sweepOf(measurement, analysis->ratioCurve(analysis->spacedTargets(64), {}), {}); });

    // Dense libraries can be far slower on subnormal values, which would flatter the sweep, so both are shown.
    const auto denseOn = [&](const Analysis& operands) {
        const Problem& problem = operands.problem();
        const auto a = backend->load(*problem.a, *operands.maps().a, problem.tile, problem.precision, {});
        const std::unique_ptr<DenseProduct> product = backend->instruments().baselines().dense(*a, *a, {});
        return product ? timed(runs, [&](Index) { product->run({}); }).median : NAN;
    };
    const double dense = denseOn(*analysis);
    const double denseOnNormals = denseOn(*analyse(backend, noisy("alg:n=8192"), noisy("alg:n=8192")));
    fmt::print("- Sweep of 64 points on {}: {:.0f} ms, which is {:.2f}× its dense product and {:.2f}× a dense product "
               "without subnormal values.\n",
               exponential, sweep.median, sweep.median / dense, sweep.median / denseOnNormals);
}

} // namespace spamm::benchmarks
