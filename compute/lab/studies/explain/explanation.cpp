#include "compute/lab/studies/explain/explanation.h"

#include "compute/lab/studies/bench/dense_rate.h"
#include "compute/lab/studies/explain/findings.h"

#include <fmt/format.h>

#include <chrono>

namespace spamm {
namespace {

/// The fastest way to a result that is off by more would be of no use to anyone.
constexpr double loosestAim = 1e-3;
constexpr double longestDenseSeconds = 0.5;

ProductOutcome timedAt(Measurement& measurement, double threshold, const Measuring& measuring, const Progress& progress)
{
    return measurement.multiply(
        {.threshold = threshold, .drop = measuring.drop, .measure = measuring.measure, .benchmark = true}, progress);
}

/// A product that keeps nothing has only its norms to find. The selection is timed as the count of the workload, which
/// walks over the same norm products.
TimeShares timeSharesOf(Measurement& measurement, const CutSummary& cut, double seconds, const Progress& progress)
{
    const Analysis& analysis = measurement.analysis();
    const double keepsNothing = justAbove(analysis.products().largest());
    const auto counter = analysis.device().instruments().workloadCounter(analysis.maps());
    const auto count = [&] {
        const auto start = std::chrono::steady_clock::now();
        counter->count(cut.threshold, CutMaps::Workload, progress);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const double norms =
        std::min(1.0, timedAt(measurement, keepsNothing, {0.0, Measure::None}, progress).timing.fastest / seconds);
    return {norms, std::min({count() / seconds, count() / seconds, 1.0 - norms})};
}

/// Rounded up to one digit, which also leaves room for the luck of the probes.
double aimNear(double error, Precision precision)
{
    const double least = std::max(1.1 * error, unitRoundoff(ofEntries(precision)));
    const double decade = std::floor(std::log10(least));
    return std::min(std::stod(fmt::format("{}e{}", std::ceil(least / std::pow(10.0, decade)), decade)), loosestAim);
}

/// None where these settings cannot reach it.
std::optional<double> secondsForError(Measurement& measurement, double aim, const Progress& progress)
{
    try {
        return timedAt(measurement, thresholdForError(measurement, {aim}, progress), {0.0, Measure::None}, progress)
            .timing.fastest;
    } catch (const AimOutOfReach&) {
        return std::nullopt;
    }
}

} // namespace

Explanation explanationOf(Prepared& prepared, const Request& request, const CutSummary& cut,
                          const std::function<void(const Explanation&)>& hear, const Progress& progress)
{
    const Progress silent = progress.silent();
    Measurement& measurement = prepared.measurement(progress);
    const Analysis& analysis = measurement.analysis();
    const Problem& problem = analysis.problem();
    Explanation explanation;
    std::vector<Finding>& findings = explanation.findings;

    progress.report("Timing the product", 0.0);
    const ProductOutcome product =
        timedAt(measurement, cut.threshold, {request.measuring.drop, Measure::Probe}, silent);
    const double rate = denseRate(analysis.device(), problem.precision, silent);
    const double expected = expectedDenseSeconds(analysis, rate);
    const DenseTiming dense = expected < longestDenseSeconds ? measurement.fastestDense(silent) : DenseTiming();
    explanation.validProducts = cut.validProducts;
    explanation.operations =
        (problem.symmetric ? 1.0 : 2.0) * static_cast<double>(cut.validProducts) * std::pow(edgeOf(problem.tile), 3);
    explanation.denseOperations = expected * rate;
    explanation.errorRelative = product.error.value_or(MeasuredError()).relative;
    explanation.seconds = product.figures.seconds;
    explanation.isSteady = product.timing.isSteady();
    explanation.shares = timeSharesOf(measurement, cut, explanation.seconds, silent);
    explanation.denseSeconds = dense.seconds.value_or(expected);
    explanation.isDenseEstimated = !dense.seconds;
    findings = {gainFinding(analysis.products(), cut.validProducts, explanation.denseSeconds / explanation.seconds),
                timeFinding(explanation)};
    const double rateOverFp64 = ofEntries(problem.precision) == Precision::Fp64
                                    ? 1.0
                                    : rate / denseRate(analysis.device(), Precision::Fp64, silent);
    if (const std::optional<Finding> baseline = baselineFinding(problem, rateOverFp64)) {
        findings.push_back(*baseline);
    }
    const double error = explanation.errorRelative.value_or(0.0);
    const bool isAimed = request.cut && request.cut->kind == Cut::Kind::Error;
    explanation.aim = isAimed ? request.cut->value : aimNear(error, problem.precision);
    if (hear) {
        hear(explanation);
    }

    if (analysis.products().positive() > 0) {
        const bool isLoose = !isAimed && error > explanation.aim;
        // The present settings count with their best time, so that a busy device does not advise against them.
        double seconds = (isLoose ? secondsForError(measurement, explanation.aim, silent) : std::nullopt)
                             .value_or(product.timing.fastest);
        // Other settings speed up SpAMM as they do the dense product, so one that is far behind cannot win.
        const bool hasDenseAChance = !explanation.isDenseEstimated && explanation.denseSeconds < 4 * seconds;
        const Advice advice = adviceFor(*prepared.given(), explanation.aim, progress.part(0.2, 1.0),
                                        {.timesDense = hasDenseAChance, .triesEmulated = false});
        for (const Candidate& one : advice.candidates) {
            if (!one.isDense() && one.appliedTo(request.problem) == request.problem) {
                seconds = std::min(seconds, one.seconds);
            }
        }
        std::ranges::move(suggestionsOf(advice, request.problem, seconds, explanation.denseSeconds),
                          std::back_inserter(findings));
        if (isLoose) {
            findings.push_back(looseCutFinding(error, explanation.aim, seconds));
        }
    }
    std::ranges::stable_sort(findings, std::greater(), &Finding::weight);
    return explanation;
}

} // namespace spamm
