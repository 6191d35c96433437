#include "compute/lab/studies/bench/benchmark.h"

#include <algorithm>

namespace spamm {

Benchmark benchmarkOf(Measurement& measurement, std::span<const Cut> cuts, const BenchOptions& options,
                      const Progress& progress)
{
    validateDrop(options.drop);
    const Progress silent = progress.silent();
    const Analysis& analysis = measurement.analysis();
    std::vector<CutSummary> summaries;
    for (const Cut& cut : cuts) {
        summaries.push_back(analysis.evaluate(cut, CutMaps::None, silent).summary);
    }
    double stepsDone = 0.0;
    const auto begin = [&](std::string_view activity) {
        progress.report(activity, stepsDone++ / static_cast<double>(cuts.size() + 2));
    };
    const auto timedAt = [&](double threshold, Measure measure) {
        begin("Timing SpAMM");
        return measurement.multiply(
            {.threshold = threshold, .drop = options.drop, .measure = measure, .benchmark = true}, silent);
    };

    Benchmark benchmark;
    benchmark.device = analysis.device().name();
    benchmark.measuring = {options.drop, options.measure};
    begin("Timing the dense product");
    const DenseTiming dense = measurement.fastestDense(silent);
    benchmark.denseLibrary = dense.name;
    benchmark.denseSeconds = dense.seconds;
    const ResultFigures full = timedAt(0.0, Measure::None).figures;
    benchmark.arithmetic = full.arithmetic;
    benchmark.fullSeconds = full.seconds;
    for (std::size_t point = 0; point < cuts.size(); ++point) {
        const CutSummary& cut = summaries[point];
        const ProductOutcome outcome = timedAt(cut.threshold, options.measure);
        if (cut.threshold > 0.0) { // With none, a mixed product is all in fp64.
            benchmark.arithmetic = outcome.figures.arithmetic;
        }
        const double seconds = outcome.figures.seconds;
        benchmark.points.push_back(
            {cuts[point].kind == Cut::Kind::Ratio ? cuts[point].value : cut.validRatio, cut.validRatio, seconds,
             benchmark.denseSeconds ? std::optional(*benchmark.denseSeconds / seconds) : std::nullopt,
             full.seconds / seconds, outcome.error ? outcome.error->relative : std::nullopt, cut.threshold,
             outcome.figures.storedTiles, outcome.figures.dropError, outcome.timing.fastest, outcome.timing.slowest});
        benchmark.isPartial = point + 1 < cuts.size();
        if (options.hear) {
            options.hear(benchmark);
        }
    }
    return benchmark;
}

std::vector<Cut> ratioCuts(std::span<const double> targetRatios)
{
    std::vector<Cut> cuts(targetRatios.size());
    std::ranges::transform(targetRatios, cuts.begin(), Cut::ratio);
    return cuts;
}

} // namespace spamm
