#include "compute/lab/studies/advise/sparse_rival.h"

#include "compute/lab/studies/truncate/truncation.h"

namespace spamm {

std::optional<SparseTiming> sparseTimingOf(const Analysis& analysis, double aim, double workOfSpamm,
                                           const Progress& progress)
{
    // A multiply-add through indices costs well over this many within tiles, on any device.
    constexpr double leastCostOfIndices = 16.0;
    const Problem& problem = analysis.problem();
    const std::unique_ptr<SparseMultiplier> multiplier = analysis.device().instruments().baselines().sparse();
    const double largest = std::min(analysis.maps().a->largestEntry, analysis.maps().b->largestEntry);
    for (const double delta : {aim * largest / 8, 0.0}) {
        const TruncatedMatrix a(problem.a, delta, problem.precision, progress);
        const Index work =
            a.workWith(problem.b == problem.a ? a : TruncatedMatrix(problem.b, delta, problem.precision, progress));
        if (leastCostOfIndices * static_cast<double>(work) > workOfSpamm) {
            break;
        }
        const TruncationPoint point = truncationCurve(analysis, *multiplier, {&delta, 1}, progress).front();
        if (point.seconds && point.errorRelative.value_or(INFINITY) <= aim) {
            return SparseTiming{multiplier->library(), *point.seconds};
        }
    }
    return std::nullopt;
}

} // namespace spamm
