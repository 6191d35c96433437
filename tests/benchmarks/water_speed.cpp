#include "compute/io/open_source.h"
#include "compute/lab/studies/advise/advice.h"
#include "compute/matrix/measuring/measurement.h"
#include "compute/matrix/ordering/reordering.h"
#include "compute/solvers/iteration.h"
#include "compute/sources/generators/box_spec.h"
#include "compute/sources/sparse_source.h"
#include "tests/benchmarks/benchmarks.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm::benchmarks {
namespace {

NamedMatrix loaded(const Device& device, const BoxSpec& spec)
{
    const SourcePtr source = openSource(toText(spec), {}, {}).source;
    const NormMap map = device.normMap(*source, TileSize::T32, Precision::Fp64, {});
    return {source->name(), device.load(*source, map, TileSize::T32, Precision::Fp64, {})};
}

/// On the occupied orbitals of Z·F·Z, with an error far below that of the product that is timed.
SourcePtr projectorOf(const Device& device, const BoxSpec& box)
{
    constexpr double error = 1e-8;
    const Aim aim{.kind = Aim::Kind::Error, .value = error};
    const DeviceResult root =
        inverseRoot(device, loaded(device, {box.cells, BoxSpec::Matrix::Overlap}), aim, {}, {}).result;
    const ProductOptions fine{.threshold = error / 1000};
    DeviceResult half;
    DeviceResult orthogonal;
    device.multiply(*loaded(device, box).matrix, *root.matrix, fine, half, {});
    device.multiply(*root.matrix, *half.matrix, fine, orthogonal, {});
    const Orbitals orbitals{{"H", std::move(orthogonal.matrix)}, std::nullopt, Filling::lowest(box.occupied())};
    return std::make_shared<const SparseSource>(
        "the projector", densityMatrix(device, orbitals, aim, {}, {}).result.matrix->nonzeros(0.0, {}));
}

} // namespace

void printBestWaterProduct(const DevicePtr& backend, Index cells)
{
    constexpr double aim = 1e-6;
    const SourcePtr projector = projectorOf(*backend, {{cells, cells, cells}});
    const Problem given{projector, projector, TileSize::T32, Precision::Fp32};
    const Candidate best = adviceFor(Analysis(backend, given, {}), aim, {}).fastestSpamm();
    const TileSize tile = best.tile.value_or(given.tile);
    const auto chosen = std::make_shared<const Analysis>(
        backend, Problem{projector, projector, tile, best.precision, best.symmetric}, Progress());
    const auto dense = std::make_shared<const Analysis>(
        backend, Problem{projector, projector, tile, Precision::Fp32, true}, Progress());
    Measurement ours(best.reorder ? reorder(chosen, {}).after : chosen, {});
    Measurement theirs(dense, {});

    // In turns, so that both meet the same neighbours on a shared machine.
    constexpr int turns = 7;
    std::vector<double> speedups;
    std::vector<double> seconds;
    DenseTiming baseline;
    for (int turn = 0; turn < turns; ++turn) {
        const MultiplyOptions options{.threshold = best.threshold, .measure = Measure::None, .benchmark = true};
        seconds.push_back(ours.multiply(options, {}).figures.seconds);
        baseline = theirs.fastestDense({});
        speedups.push_back(baseline.seconds.value_or(NAN) / seconds.back());
    }
    std::ranges::sort(speedups);
    std::ranges::sort(seconds);
    fmt::print(
        "- Best square of the projector of {} cells of water (tile {}, {}, error {:.1e}): {:.1f} ms, and {:.1f}× {}. "
        "These are medians of {} turns, which gave from {:.1f}× to {:.1f}×.\n",
        cells, edgeOf(tile), nameOf(best.precision), best.errorRelative.value_or(NAN), 1e3 * seconds[turns / 2],
        speedups[turns / 2], baseline.name, turns, speedups.front(), speedups.back());
}

} // namespace spamm::benchmarks
