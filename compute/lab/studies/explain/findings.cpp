#include "compute/lab/studies/explain/findings.h"

#include "compute/lab/arguments/command_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spamm {
namespace {

/// Timings differ by about this much from run to run.
constexpr double leastGain = 1.15;

/// Two digits, and never an exponent.
std::string factorText(double factor)
{
    return factor >= 9.95 ? fmt::format("{:.0f}×", factor) : fmt::format("{:#.2g}×", factor);
}

std::string percentOf(double part, double whole)
{
    const double percent = 100.0 * part / whole;
    if (percent > 99.0 && part < whole) {
        return percent > 99.9 ? "over 99.9%" : fmt::format("{:.1f}%", percent);
    }
    return percent >= 9.95 ? fmt::format("{:.0f}%", percent) : fmt::format("{:.2g}%", percent);
}

std::string secondsText(double seconds)
{
    return seconds < 0.9995 ? fmt::format("{:.3g} ms", 1e3 * seconds) : fmt::format("{:.3g} s", seconds);
}

/// To two digits.
double roughly(double value)
{
    return std::stod(fmt::format("{:.2g}", value));
}

/// Such as 1e-6 or 2.5e-4.
std::string errorText(double error)
{
    const double decade = std::floor(std::log10(error) + 1e-9);
    return fmt::format("{:.2g}e{}", error / std::pow(10.0, decade), decade);
}

std::string commandFor(const ProblemSettings& problem, double aim)
{
    Request request{"multiply", problem, Cut::error(aim)};
    request.keepsOrder = !problem.reorder;
    return commandOf(request);
}

/// Its kind is the change that gains the most.
Finding suggestionOf(const Candidate& candidate, const Advice& advice, const ProblemSettings& problem, double seconds)
{
    struct Change {
        const char* kind;
        std::string words;
        std::optional<double> gain; ///< In work, where that can be counted.
    };
    std::vector<Change> changes;
    if (candidate.reorder != problem.reorder) {
        changes.push_back({candidate.reorder ? "reorder" : "order",
                           candidate.reorder ? "reorder the rows" : "keep the given order",
                           candidate.reorder ? advice.gainOfOrder : 1.0});
    }
    if (candidate.precision != problem.precision) {
        changes.push_back({"precision", fmt::format("compute in {}", nameOf(candidate.precision)), std::nullopt});
    }
    if (candidate.tile != problem.tile) {
        changes.push_back(
            {"tile", fmt::format("take tiles of {}", edgeOf(candidate.tile.value_or(problem.tile))), std::nullopt});
    }
    if (candidate.symmetric != problem.symmetric) {
        changes.push_back({"symmetry", candidate.symmetric ? "take one triangle" : "take both triangles",
                           candidate.symmetric ? 2.0 : 1.0});
    }
    const double gain = seconds / candidate.seconds;
    double rest = gain;
    std::vector<std::string> words;
    for (const Change& change : changes) {
        rest /= change.gain.value_or(1.0);
        words.push_back(change.words);
    }
    const std::string last = words.back();
    words.pop_back();
    std::string all = words.empty() ? last : fmt::format("{} and {}", fmt::join(words, ", "), last);
    all.front() = static_cast<char>(all.front() - 'a' + 'A');
    const ProblemSettings settings = candidate.appliedTo(problem);
    return {std::ranges::max(changes, {}, [rest](const Change& one) { return one.gain.value_or(rest); }).kind,
            fmt::format("{}: {} as fast at an equal relative error of {}, with {} of the products.{}", all,
                        factorText(gain), errorText(advice.aim), percentOf(candidate.validRatio, 1.0),
                        candidate.isSteady ? "" : " Its repeats disagreed."),
            commandFor(settings, advice.aim), settings, gain};
}

std::optional<Finding> rivalFinding(const Advice& advice, const ProblemSettings& problem, double seconds)
{
    const std::optional<double> rival = advice.rivalSeconds();
    if (!rival || *rival >= std::min(seconds, advice.fastestSpamm().seconds)) {
        return std::nullopt;
    }
    const bool isSparse = advice.sparse && advice.sparse->seconds == *rival;
    Request request{isSparse ? "truncate" : "advise", problem};
    request.cut = isSparse ? std::nullopt : std::optional(Cut::error(advice.aim));
    return Finding{isSparse ? "csr" : "dense",
                   fmt::format("Use a {} product: {} is {} as fast at an equal relative error of {}, and faster "
                               "than any SpAMM setting tried.",
                               isSparse ? "CSR" : "dense", isSparse ? advice.sparse->library : advice.denseLibrary,
                               factorText(seconds / *rival), errorText(advice.aim)),
                   commandOf(request), std::nullopt, std::max(seconds / *rival, leastGain)};
}

std::optional<Finding> onceFinding(const Advice& advice, double secondsBefore, bool isSuggested, bool hasOrder)
{
    const Candidate& best = advice.fastestSpamm();
    const bool needsOrder = best.reorder && !(isSuggested && hasOrder);
    const double once = needsOrder ? advice.onceSeconds(best) : best.searchSeconds;
    const std::optional<Index> products = productsToPayOff(once, secondsBefore, best.seconds);
    if (!products) {
        return std::nullopt;
    }
    const std::string order =
        needsOrder ? fmt::format("{} for the order and ", secondsText(advice.reorderSeconds.value_or(0.0))) : "";
    return Finding{.kind = "once",
                   .text = fmt::format("Paid once: {}{} to find τ. Beside {}, that pays off after {} product{}.", order,
                                       secondsText(best.searchSeconds),
                                       isSuggested ? "the present settings" : "the fastest other method", *products,
                                       *products == 1 ? "" : "s"),
                   .weight = isSuggested ? 1.14 : 1.05};
}

} // namespace

Finding gainFinding(const ProductIndex& products, Index validProducts, std::optional<double> gain)
{
    const auto total = static_cast<double>(products.total());
    const auto nonzero = static_cast<double>(products.positive());
    const auto valid = static_cast<double>(validProducts);
    Finding finding{.kind = "gain", .text = "No product is kept, so the result is zero.", .weight = 1.1};
    if (validProducts == 0) {
        return finding;
    }
    finding.text = fmt::format("The work falls {}: {} from tiles that are zero, and {} from skipping.",
                               factorText(total / valid), factorText(total / nonzero), factorText(nonzero / valid));
    if (validProducts == products.total()) {
        finding.text = "No work is saved, since no tile product is zero and none is skipped.";
    }
    if (gain) {
        finding.text +=
            fmt::format(" All in all it is done at {} of the dense product's rate, which leaves a gain of {}.",
                        percentOf(*gain * valid, total), factorText(*gain));
    }
    return finding;
}

Finding scatterFinding(const ProblemSettings& problem)
{
    ProblemSettings reordered = problem;
    reordered.reorder = true;
    return {"reorder",
            "Reorder the rows: the large entries are scattered, so most tiles have some.",
            {},
            reordered,
            leastGain};
}

std::optional<Finding> baselineFinding(const Problem& problem, double rateOverFp64)
{
    std::vector<std::string> parts;
    if (problem.symmetric) {
        parts.emplace_back("2× from one triangle");
    }
    if (rateOverFp64 >= leastGain) {
        parts.push_back(fmt::format("{} from {}", factorText(rateOverFp64), nameOf(problem.precision)));
    }
    if (parts.empty()) {
        return std::nullopt;
    }
    return Finding{.kind = "baseline",
                   .text = fmt::format("Over a plain product in fp64 there is also {}. A dense product has that too.",
                                       fmt::join(parts, " and "))};
}

Finding looseCutFinding(double error, double aim, double seconds)
{
    return {.kind = "error",
            .text = fmt::format(
                "The relative error is {} here, so settings were compared at {}. The present ones take {} for that.",
                errorText(error), errorText(aim), secondsText(seconds)),
            .weight = 1.12};
}

Finding eigensolverFinding(const EigensolverForecast& forecast, double seconds)
{
    const std::string breakEven = forecast.breakEvenRows
                                      ? fmt::format(" For systems like this one, products win from about {:.0f} rows.",
                                                    roughly(static_cast<double>(*forecast.breakEvenRows)))
                                      : "";
    if (forecast.seconds < seconds) {
        return {.kind = "dense",
                .text = fmt::format("The eigensolver would be faster here: about {}, against {}.{}",
                                    secondsText(roughly(forecast.seconds)), secondsText(seconds), breakEven),
                .weight = std::max(seconds / forecast.seconds, 1.1)};
    }
    return {.kind = "gain",
            .text =
                fmt::format("The eigensolver would take about {}, which is {} as long.{}",
                            secondsText(roughly(forecast.seconds)), factorText(forecast.seconds / seconds), breakEven),
            .weight = 1.1};
}

Finding timeFinding(const Explanation& explanation)
{
    const auto [norms, selection] = explanation.shares;
    const double products = 1.0 - norms - selection;
    std::string text =
        fmt::format("Of {}, the norms take {}, the selection {} and the products {}.", secondsText(explanation.seconds),
                    percentOf(norms, 1.0), percentOf(selection, 1.0), percentOf(products, 1.0));
    if (products > 1e-3) {
        text += fmt::format(" Those run at {:.0f} GFLOP/s, where the dense product reaches {:.0f}.",
                            1e-9 * explanation.operations / (products * explanation.seconds),
                            1e-9 * explanation.denseOperations / explanation.denseSeconds);
    }
    return {.kind = "time",
            .text = text + (explanation.isSteady ? "" : " The repeats disagreed, so the device may be busy."),
            .weight = 1.02};
}

std::vector<Finding> suggestionsOf(const Advice& advice, const ProblemSettings& problem, double seconds,
                                   double denseSeconds)
{
    const auto isBetter = [&](const Candidate& one) {
        return !one.isDense() && seconds >= leastGain * one.seconds && one.appliedTo(problem) != problem;
    };
    std::vector<Finding> findings;
    const auto best = std::ranges::find_if(advice.candidates, isBetter);
    if (best != advice.candidates.end()) {
        const auto inSamePrecision = std::ranges::find_if(advice.candidates, [&](const Candidate& one) {
            return isBetter(one) && one.precision == problem.precision;
        });
        const bool canStay = inSamePrecision != advice.candidates.end();
        if (!canStay || inSamePrecision->seconds >= leastGain * best->seconds) {
            findings.push_back(suggestionOf(*best, advice, problem, seconds));
        }
        if (canStay) {
            findings.push_back(suggestionOf(*inSamePrecision, advice, problem, seconds));
        }
    }
    const std::optional<Finding> rival = rivalFinding(advice, problem, seconds);
    if (advice.sparse && !rival) {
        findings.push_back(
            {.kind = "sparse",
             .text = fmt::format("Few entries matter, so the rival is a CSR product: {} takes {} as long.",
                                 advice.sparse->library, factorText(advice.sparse->seconds / seconds)),
             .weight = 1.11});
    }
    if (best == advice.candidates.end() && !rival) {
        findings.push_back({.kind = "best",
                            .text = fmt::format("No other setting tried is clearly faster at a relative error of {}.",
                                                errorText(advice.aim)),
                            .weight = 1.08});
    }
    const bool isSuggested = best != advice.candidates.end();
    const double before = isSuggested ? seconds : std::min(denseSeconds, advice.rivalSeconds().value_or(denseSeconds));
    for (const std::optional<Finding>& more : {rival, onceFinding(advice, before, isSuggested, problem.reorder)}) {
        if (more) {
            findings.push_back(*more);
        }
    }
    return findings;
}

} // namespace spamm
