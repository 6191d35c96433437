// The hunt of promise_hunt_test.cpp, for temperatures, energy densities, the eigensolver and what a solver keeps.

#include "compute/solvers/dense/method.h"
#include "tests/compute/solvers/random_system.h"

namespace spamm::test {
namespace {

void expectBoth(IterationOutcome outcome, const ExactFilling& exact, double aim)
{
    EXPECT_LE(outcome.errorEstimate, aim);
    const double roundingOfReference = aim / 100;
    EXPECT_LE(relativeDistance(resultOf(std::move(outcome.result)), exact.density),
              outcome.errorEstimate + roundingOfReference);
    if (outcome.energyDensity.matrix) {
        EXPECT_LE(relativeDistance(resultOf(std::move(outcome.energyDensity)), exact.energyDensity),
                  outcome.errorEstimate + roundingOfReference);
    }
}

TEST_P(RandomSystem, AtATemperatureGetsBothMatricesWithinTheAimByEitherMethod)
{
    const auto size = static_cast<Index>(logBetween(3, 120));
    const auto below = static_cast<Index>(between(1, static_cast<double>(size)));
    const double condition = GetParam() % 3 == 0 ? 1.0 : logBetween(2, 1e4);
    const double aim = logBetween(1e-8, 1e-2);
    tile = anyTile();
    const Matrix overlap = overlapOf(size, condition);
    const Matrix* metric = condition > 1.0 ? &overlap : nullptr;
    const Matrix fock = fockOf(hamiltonianOf(size, below, logBetween(1e-4, 3.0)), overlap);
    const std::vector<double> energies = exactOrbitals(fock, metric, below).energies;

    Filling filling{static_cast<double>(below) - (GetParam() % 2 == 0 ? between(0.0, 0.99) : 0.0),
                    (energies.back() - energies.front()) * logBetween(2e-3, 1.0)};
    const ExactFilling exact = exactFilling(fock, metric, filling);
    if (GetParam() % 5 == 0) {
        filling.potential = exact.potential;
    }
    SCOPED_TRACE(testing::Message() << filling.occupied << " of " << size << ", condition " << condition << ", kT "
                                    << filling.temperature / (energies.back() - energies.front()) << ", aim " << aim);
    const Orbitals orbitals{loaded(*device, fock, tile),
                            metric ? std::optional(loaded(*device, overlap, tile)) : std::nullopt, filling,
                            GetParam() % 7 < 4};
    for (const Method method : {Method::Spamm, Method::Dense}) {
        Experience none;
        IterationOutcome outcome = densityBy(method, *device, orbitals, aimAt(aim), none, {}).outcome;
        EXPECT_NEAR(outcome.orbitals.value_or(OrbitalFigures{}).entropy, exact.entropy,
                    exact.entropy / 100 + 10 * aim * filling.occupied);
        expectBoth(std::move(outcome), exact, aim);
    }
}

TEST_P(RandomSystem, KeepsThePromiseWhateverEarlierCallsHaveTaught)
{
    const auto size = static_cast<Index>(logBetween(6, 150));
    const auto occupied = static_cast<Index>(between(1, static_cast<double>(size)));
    const double condition = logBetween(2, 1e4);
    const double aim = logBetween(1e-8, 1e-3);
    tile = anyTile();
    Matrix overlap = overlapOf(size, condition);
    Matrix hamiltonian = hamiltonianOf(size, occupied, logBetween(0.01, 3.0));
    Experience experience;
    for (int cycle = 0; cycle < 5; ++cycle) {
        const auto change = cycle == 0 ? 0 : random() % 5;
        SCOPED_TRACE(testing::Message() << occupied << " of " << size << ", aim " << aim << ", cycle " << cycle
                                        << ", change " << change);
        if (change == 1) {
            overlap = shifted(overlap, overlap(0, 0) / condition * logBetween(1e-4, 1.0));
        } else if (change == 2) {
            overlap = overlapOf(size, logBetween(2, 1e4));
        } else if (change == 3) {
            hamiltonian = hamiltonianOf(size, occupied, logBetween(0.01, 3.0));
        } else if (change == 4) {
            // The spectrum keeps its ends, and the gap moves.
            std::vector<double> energies = exactOrbitals(hamiltonian, nullptr, occupied).energies;
            const double lowest = energies.front();
            const double width = energies.back() - lowest;
            const double power = logBetween(0.5, 2.0);
            std::ranges::transform(energies, energies.begin(),
                                   [=](double e) { return lowest + width * std::pow((e - lowest) / width, power); });
            hamiltonian = withEigenvalues(energies, 4, random());
        }
        experience.hasMoved = change == 1 || change == 2;
        const Matrix fock = fockOf(hamiltonian, overlap);
        const Orbitals orbitals{loaded(*device, fock, tile), loaded(*device, overlap, tile), Filling::lowest(occupied),
                                cycle == 3};
        IterationOutcome outcome = densityMatrix(*device, orbitals, aimAt(aim), {}, {}, &experience);
        const std::vector<double> energies = exactOrbitals(fock, &overlap, occupied).energies;
        expectEdges(outcome, energies[occupied - 1], energies[occupied], aim);
        expectBoth(std::move(outcome), exactFilling(fock, &overlap, orbitals.filling), aim);
    }
}

} // namespace
} // namespace spamm::test
