#include "compute/cuda/cuda_sums.h"

#include "compute/cuda/kernels/sums/sums.h"

#include <cmath>
#include <numeric>

namespace spamm::cuda {
namespace {

/// A sum, with the work space that made it, so that the next sum into it seldom allocates.
struct SumMatrix final : PatchMatrix {
    SumMatrix(const MatrixLayout& layout, int onDevice) : PatchMatrix(layout, onDevice), stream(onDevice) {}

    Stream stream;
    Stopwatch stopwatch;
    DeviceArray<PatchKey> keys;
    DeviceArray<std::byte> scratch;
    DeviceArray<SumTally> tallies;
    DeviceArray<int> counter{1};
};

TermView viewOf(const PatchMatrix* matrix, const Term& term = {})
{
    return matrix ? TermView{matrix->view(), matrix->shape.precision == Precision::Fp64, term.factor, term.reading}
                  : TermView{};
}

void findPattern(const SumView& sum, SumMatrix& c)
{
    c.keys.reserveAmply(2 * sum.keyCount());
    c.scratch.reserveAmply(patternScratchBytes(sum));
    launchSumPattern(sum, {c.keys.data(), c.keys.data() + sum.keyCount(), c.counter.data(), c.scratch.data()},
                     c.stream.get());
    c.patchCount = c.stream.download(c.counter.data(), 1).front() - 1;
    c.patchRows.reserve(sum.side());
    c.patches.reserveAmply(c.patchCount);
    c.norms.reserveAmply(c.patchCount * tilesPerPatch(sum.tile));
    c.tallies.reserveAmply(c.patchCount);
}

/// A sum seldom keeps more quarters than its larger term gives it. Where it does, it is computed again.
Index likelySlots(const SumView& sum)
{
    const auto slotsOf = [](const TermView& term) {
        return term.matrix.slots * (term.reading == Reading::UpperMirrored ? 2 : 1);
    };
    return std::isinf(sum.drop) ? 0 : std::max(slotsOf(sum.first), slotsOf(sum.second));
}

void computeEntries(const SumView& sum, SumMatrix& c)
{
    const auto room = [&] { return std::min(deviceRoom() + c.entries.bytes(), mostSlots * c.slotBytes()); };
    Index bytes = likelySlots(sum) * c.slotBytes();
    // Where memory counts, it is first computed only to find how much it needs.
    if (bytes > c.entries.capacity() && bytes > room() / 16) {
        bytes = 0;
    }
    for (;;) {
        c.entries.reserveAmply(std::max(bytes, c.slotBytes()));
        c.slots = c.entries.capacity() / c.slotBytes();
        c.stream.clear(c.counter.data(), 1);
        launchSum(sum, c.keys.data(), c.view(), c.shape.precision, c.counter.data(), c.tallies.data(), c.stream.get());
        c.slots = c.stream.download(c.counter.data(), 1).front();
        bytes = c.slots * c.slotBytes();
        if (bytes <= c.entries.capacity()) {
            return;
        }
        requireRoom("the sum", bytes, room(), "GPU");
    }
}

} // namespace

void combinePatches(const Combination& combination, DeviceResult& result, const Progress& progress)
{
    progress.throwIfStopped();
    const PatchesPtr first = unpackedIfMixed(*combination.first.matrix);
    const DeviceMatrix* other = combination.second.matrix;
    PatchesPtr second;
    if (other) {
        second = other == combination.first.matrix ? first : unpackedIfMixed(*other);
    }
    const int device = first->device;
    check(cudaSetDevice(device));
    auto& c = reusedOrNew<SumMatrix>(result, combination.layout(), device);
    const SumView sum{viewOf(first.get(), combination.first), viewOf(second.get(), combination.second),
                      combination.identity, combination.drop, c.shape.tile};
    c.stopwatch.start(c.stream);
    findPattern(sum, c);
    computeEntries(sum, c);
    c.stopwatch.stop(c.stream);

    SumTally total;
    for (const SumTally& tally : c.stream.download(c.tallies.data(), c.patchCount)) {
        total = {total.keptTiles + tally.keptTiles, total.squaredNorm + tally.squaredNorm,
                 total.squaredDropped + tally.squaredDropped, total.trace + tally.trace};
    }
    c.largestEntry = std::sqrt(total.squaredNorm);
    result.figures = {.storedTiles = total.keptTiles,
                      .norm = std::sqrt(total.squaredNorm),
                      .dropError = std::sqrt(total.squaredDropped),
                      .seconds = c.stopwatch.seconds(),
                      .trace = total.trace};
}

double innerProductOf(const PatchMatrix& a, const PatchMatrix& b)
{
    const Stream stream(a.device);
    const DeviceArray<double> ofPatches(a.patchCount);
    launchInnerProducts(viewOf(&a), viewOf(&b), ofPatches.data(), stream.get());
    // The records of a product come in no fixed order, but the sum must have the same bits in every run.
    std::vector<double> sums = stream.download(ofPatches.data(), a.patchCount);
    std::ranges::sort(sums);
    return std::reduce(sums.begin(), sums.end());
}

} // namespace spamm::cuda
