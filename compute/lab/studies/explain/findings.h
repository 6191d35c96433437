#pragma once

#include "compute/lab/studies/explain/explanation.h"
#include "compute/solvers/iteration.h"

// From counts and timings to sentences. None of these measures anything.
namespace spamm {

/// Splits the saved work between zero tiles and skipping. With a gain over the dense product, it splits that.
Finding gainFinding(const ProductIndex& products, Index validProducts, std::optional<double> gain);

/// For matrices whose order is known to be poor, before anything was timed.
Finding scatterFinding(const ProblemSettings& problem);

/// What one triangle and the precision gain on top, over a plain product in fp64. None where that is nothing.
std::optional<Finding> baselineFinding(const Problem& problem, double rateOverFp64);

/// For a cut whose error is too large to compare settings at. Its own take so many seconds for the aim.
Finding looseCutFinding(double error, double aim, double seconds);

/// For a density matrix that products have found in so many seconds.
Finding eigensolverFinding(const EigensolverForecast& forecast, double seconds);

Finding timeFinding(const Explanation& explanation);

/// What to try, and what that costs once. `seconds` are those of the problem's own settings, at the advice's aim, and
/// `denseSeconds` those of their dense product.
std::vector<Finding> suggestionsOf(const Advice& advice, const ProblemSettings& problem, double seconds,
                                   double denseSeconds);

} // namespace spamm
