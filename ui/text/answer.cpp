#include "ui/text/answer.h"

#include "compute/lab/studies/explain/findings.h"
#include "ui/text/iteration_text.h"
#include "ui/text/number_text.h"
#include "ui/text/summary.h"

#include <cmath>

namespace spamm::ui {
namespace {

constexpr const char* unknown = "–";

std::optional<Gain> gainIn(const Benchmark& benchmark, double validRatio)
{
    const auto next = std::ranges::lower_bound(benchmark.points, validRatio, {}, &BenchPoint::validRatio);
    const bool isTimed = next != benchmark.points.end() && next->validRatio == validRatio;
    if (!isTimed && (next == benchmark.points.end() || next == benchmark.points.begin())) {
        return std::nullopt;
    }
    const BenchPoint& before = isTimed ? *next : *std::prev(next);
    const double share = isTimed ? 1.0 : (validRatio - before.validRatio) / (next->validRatio - before.validRatio);
    const QString ofTimed = next->isSteady() ? "" : "its repeats disagreed";
    return Gain{std::lerp(before.seconds, next->seconds, share), benchmark.denseSeconds.value_or(benchmark.fullSeconds),
                benchmark.denseSeconds ? denseName(benchmark) : "without skipping (the dense product does not fit)",
                isTimed ? ofTimed : "interpolated", benchmark.denseSeconds.has_value()};
}

QString factorOf(double factor)
{
    return (factor >= 9.95 ? countText(std::llround(factor)) : numberText(factor, 2)) + "×";
}

std::array<Headline, 3> answerOfProduct(const State& state, const Results& results)
{
    const PointError* measured = results.currentError();
    const ConvErrors* layer = measured ? measured->ofLayer.get() : nullptr;
    std::optional<double> error = layer ? layer->last().relative : results.currentRelativeError();
    const Explanation* probed = !error && results.isRecorded() ? currentExplanation(state) : nullptr;
    error = probed ? probed->errorRelative : error;
    const std::optional<Gain> gain = gainOf(state);
    QString ofGain = !gain || gain->isOverDense ? "gain over dense" : "gain from skipping";
    if (gain && !gain->caveat.isEmpty()) {
        ofGain += ", roughly";
    } else if (gain && gain->isOverDense && results.settings.symmetric) {
        ofGain = "over dense, one triangle";
    }
    return {
        {{percentText(results.outcome.summary.validRatio), "of the products kept"},
         {error ? numberText(*error, 2) : unknown,
          results.curves.areErrorsEstimates() || probed != nullptr ? "relative error, estimated" : "relative error"},
         {gain ? factorOf(gain->factor()) : unknown, ofGain}}};
}

/// With the time that was measured, where there is one. The model's break-even then stays only if the model agrees.
std::optional<EigensolverForecast> eigensolverOf(const IterationResults& run)
{
    const std::optional<double> measured =
        run.sweep && run.sweep->denseSeconds ? run.sweep->denseSeconds : run.eigensolverSeconds;
    std::optional<EigensolverForecast> forecast = run.finished ? run.finished->outcome->eigensolver : std::nullopt;
    if (forecast && measured) {
        const bool agrees = std::abs(std::log(forecast->seconds / *measured)) < std::log(1.5);
        forecast = {*measured, agrees ? forecast->breakEvenRows : std::nullopt, true};
    }
    return forecast;
}

std::array<Headline, 3> answerOfIteration(const IterationResults& run)
{
    const IterationOutcome* outcome = run.finished ? run.finished->outcome.get() : nullptr;
    double kept = 0.0;
    double all = 0.0;
    for (const Step& step : run.steps) {
        const auto side = static_cast<double>(run.matrices().tiles().m);
        kept += static_cast<double>(step.validProducts);
        all += side * side * (step.upperTriangle ? (side + 1) / 2 : side);
    }
    const std::optional<EigensolverForecast> dense = eigensolverOf(run);
    const bool isTimed = run.eigensolverSeconds || (run.sweep && run.sweep->denseSeconds);
    const Headline time = outcome && dense && outcome->seconds > 0.0
                              ? Headline{factorOf(dense->seconds / outcome->seconds),
                                         isTimed ? "gain over dense" : "expected gain over dense"}
                              : Headline{outcome ? secondsText(outcome->seconds) : unknown, "for all steps"};
    return {{{all > 0.0 ? percentText(kept / all) : unknown, "of the products kept"},
             {outcome ? numberText(outcome->errorEstimate, 2) : unknown, "relative error, estimated"},
             time}};
}

std::vector<Finding> findingsOfProduct(const State& state, const Results& results)
{
    const StoredPtr record = state.recordOf("explain");
    const Explanation* current = currentExplanation(state);
    std::vector<Finding> findings;
    if (const auto* explanation = state.found<Explanation>("explain")) {
        // A suggestion names its error, and so holds at any cut.
        std::ranges::copy_if(explanation->findings, std::back_inserter(findings), [&](const Finding& one) {
            return one.kind != "gain" && one.kind != "time" && (one.settings || current != nullptr);
        });
    }
    if (results.isScattered && (!record || record->isPartial)) {
        findings.push_back(scatterFinding(results.settings));
    }
    // These two take the times behind the gain at the top, so that all three agree.
    const std::optional<Gain> gain = gainOf(state);
    const bool isOverDense = gain && gain->isOverDense;
    findings.push_back(gainFinding(results.analysis->products(), results.outcome.summary.validProducts,
                                   gain && isOverDense ? std::optional(gain->factor()) : std::nullopt));
    if (current && gain) {
        Explanation timed = *current;
        timed.seconds = gain->seconds;
        timed.denseSeconds = isOverDense ? gain->baselineSeconds : timed.denseSeconds;
        findings.push_back(timeFinding(timed));
    }
    return findings;
}

Finding phaseFinding(const IterationResults& run, double seconds)
{
    std::vector<std::pair<QString, double>> phases;
    double ofSteps = 0.0;
    for (const Step& step : run.steps) {
        auto phase = std::ranges::find(phases, phaseOf(step), &std::pair<QString, double>::first);
        (phase == phases.end() ? phases.emplace_back(phaseOf(step), 0.0) : *phase).second += step.seconds;
        ofSteps += step.seconds;
    }
    phases.emplace_back("bounds and checks", std::max(seconds - ofSteps, 0.0));
    std::ranges::stable_sort(phases, std::greater(), &std::pair<QString, double>::second);
    QStringList parts;
    for (const auto& [name, own] : phases) {
        parts << QString("%1 %2%").arg(name).arg(std::round(100.0 * own / std::max(seconds, ofSteps)));
    }
    return {"time", QString("Where the %1 go: %2.").arg(secondsText(seconds), parts.join(", ")).toStdString()};
}

std::vector<Finding> findingsOfIteration(const IterationResults& run)
{
    std::vector<Finding> findings;
    if (run.isScattered) {
        findings.push_back(scatterFinding(run.problem));
    }
    if (run.finished && !run.steps.empty()) {
        findings.push_back(phaseFinding(run, run.finished->outcome->seconds));
        if (const std::optional<EigensolverForecast> forecast = eigensolverOf(run)) {
            findings.push_back(eigensolverFinding(*forecast, run.finished->outcome->seconds));
        }
    }
    return findings;
}

} // namespace

const Explanation* currentExplanation(const State& state)
{
    const StoredPtr record = state.recordOf("explain");
    const Explanation* explanation = record ? record->found<Explanation>() : nullptr;
    const bool isCurrent = explanation != nullptr && state.results &&
                           explanation->validProducts == state.results->outcome.summary.validProducts &&
                           record->request.measuring.drop == state.results->curves.measuring.drop;
    return isCurrent ? explanation : nullptr;
}

std::optional<Gain> gainOf(const State& state)
{
    if (!state.results) {
        return std::nullopt;
    }
    const Results& results = *state.results;
    const std::optional<Benchmark> benchmark = state.benchmarkOf(results.curves);
    if (std::optional<Gain> gain = benchmark ? gainIn(*benchmark, results.outcome.summary.validRatio) : std::nullopt) {
        return gain;
    }
    const Explanation* explanation = currentExplanation(state);
    if (!explanation) {
        const PointProduct* product = results.currentProduct();
        return product && results.denseEstimate && !benchmark
                   ? std::optional(Gain{product->figures.seconds, *results.denseEstimate, "the dense product",
                                        "from one run, and an estimate"})
                   : std::nullopt;
    }
    return Gain{explanation->seconds, explanation->denseSeconds, "the dense product",
                explanation->isDenseEstimated ? "whose time is estimated" : ""};
}

std::array<Headline, 3> answerOf(const State& state)
{
    if (state.iteration) {
        return answerOfIteration(*state.iteration);
    }
    if (state.results) {
        return answerOfProduct(state, *state.results);
    }
    return {{{unknown, "of the products kept"}, {unknown, "relative error"}, {unknown, "gain over dense"}}};
}

std::vector<Finding> findingsOf(const State& state)
{
    std::vector<Finding> findings;
    if (state.iteration) {
        findings = findingsOfIteration(*state.iteration);
    } else if (state.results) {
        findings = findingsOfProduct(state, *state.results);
    }
    std::ranges::stable_sort(findings, std::greater(), &Finding::weight);
    return findings;
}

Cut cutFor(const Finding& finding, const State& state)
{
    // Only those that were timed have a command, and an error at which they were.
    const auto* explanation = finding.command.empty() ? nullptr : state.found<Explanation>("explain");
    return explanation ? Cut::error(explanation->aim) : state.session.cut;
}

} // namespace spamm::ui
