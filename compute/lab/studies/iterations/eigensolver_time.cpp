#include "compute/lab/studies/iterations/eigensolver_time.h"

#include "compute/solvers/dense/forecast.h"

namespace spamm {

std::optional<double> timeEigensolver(const Analysis& analysis, bool hasOverlap, double longest,
                                      const Progress& progress)
{
    const Device& device = analysis.device();
    const Problem& problem = analysis.problem();
    if (KnownRates{device.rates()}.secondsOfEigensolver(problem.a->rows(), hasOverlap) > longest) {
        return std::nullopt;
    }
    const auto& [ofFock, ofOverlap] = analysis.maps();
    const auto fock = device.load(*problem.a, *ofFock, problem.tile, Precision::Fp64, progress);
    const auto overlap =
        hasOverlap ? device.load(*problem.b, *ofOverlap, problem.tile, Precision::Fp64, progress) : nullptr;
    progress.report("Timing the eigensolver", 0.0);
    return device.diagonalise(*fock, overlap.get()).seconds;
}

} // namespace spamm
