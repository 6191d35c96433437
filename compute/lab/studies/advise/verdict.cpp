// What follows from the timings of an Advice.

#include "compute/lab/studies/advise/advice.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {

std::optional<Index> productsToPayOff(double onceSeconds, double secondsBefore, double secondsAfter)
{
    if (secondsAfter >= secondsBefore) {
        return std::nullopt;
    }
    return static_cast<Index>(std::clamp(std::ceil(onceSeconds / (secondsBefore - secondsAfter)), 1.0, 1e15));
}

ProblemSettings Candidate::appliedTo(ProblemSettings problem) const
{
    problem.tile = tile.value_or(problem.tile);
    problem.precision = precision;
    problem.reorder = reorder;
    problem.symmetric = symmetric;
    return problem;
}

const Candidate& Advice::fastestSpamm() const
{
    return candidates.at(candidates.front().isDense() ? 1 : 0);
}

std::optional<double> Advice::denseSeconds() const
{
    const auto dense = std::ranges::find_if(candidates, &Candidate::isDense);
    return dense == candidates.end() ? std::nullopt : std::optional(dense->seconds);
}

double Advice::onceSeconds(const Candidate& candidate) const
{
    return candidate.searchSeconds + (candidate.reorder ? reorderSeconds.value_or(0.0) : 0.0);
}

std::optional<double> Advice::rivalSeconds() const
{
    const std::optional<double> dense = denseSeconds();
    return sparse ? std::min(sparse->seconds, dense.value_or(INFINITY)) : dense;
}

std::string Advice::verdict() const
{
    const std::optional<double> rival = rivalSeconds();
    if (!rival) {
        return "The dense product does not fit in memory.";
    }
    const bool isSparse = sparse && sparse->seconds == *rival;
    const std::string& name = isSparse ? sparse->library : denseLibrary;
    const Candidate& best = fastestSpamm();
    const double once = onceSeconds(best);
    const std::optional<Index> products = productsToPayOff(once, *rival, best.seconds);
    if (!products) {
        return fmt::format("{} wins: at this error, {} is faster than any SpAMM setting tried.",
                           isSparse ? "Sparse" : "Dense", name);
    }
    std::string text = fmt::format("SpAMM is {} as fast as {}.", shown(*rival / best.seconds, Unit::Times), name);
    if (once > 0.0) {
        text += fmt::format(" Finding {} takes {}, once. With that, a single product is {} as fast, and it pays off "
                            "from product {} on.",
                            best.reorder ? "the order and τ" : "τ", shown(once, Unit::Seconds),
                            shown(*rival / (once + best.seconds), Unit::Times), *products);
    }
    return text;
}

} // namespace spamm
