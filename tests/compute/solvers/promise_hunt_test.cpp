// Seeded systems of many kinds, each held against an eigensolver. --gtest_random_seed=N hunts among others.

#include "tests/compute/solvers/random_system.h"

namespace spamm::test {
namespace {

TEST_P(RandomSystem, GetsItsDensityMatrixWithinTheAim)
{
    const auto size = static_cast<Index>(logBetween(3, 400));
    const auto occupied = static_cast<Index>(between(1, static_cast<double>(size)));
    const double condition = GetParam() % 3 == 0 ? 1.0 : logBetween(2, 1e8);
    const double gap = logBetween(1e-3, 3.0);
    const double aim = logBetween(std::min(1e-3, 1e-12 * condition / std::min(gap, 0.1)), 1e-2);
    tile = anyTile();
    SCOPED_TRACE(testing::Message() << occupied << " of " << size << ", condition " << condition << ", gap " << gap
                                    << ", aim " << aim);

    const Matrix overlap = overlapOf(size, condition);
    const Matrix* metric = condition > 1.0 ? &overlap : nullptr;
    const Matrix fock = fockOf(hamiltonianOf(size, occupied, gap), overlap);
    const ExactOrbitals exact = exactOrbitals(fock, metric, occupied);
    IterationOutcome outcome = density(fock, metric, occupied, aimAt(aim));
    expectPromise(outcome, exact.density, aim, condition * 100);

    expectEdges(outcome, exact.energies[occupied - 1], exact.energies[occupied], aim);
    EXPECT_NEAR(outcome.orbitals.value_or(OrbitalFigures{}).trace, static_cast<double>(occupied), 0.5);
}

TEST_P(RandomSystem, WithAwkwardLevelsIsSolvedAtEveryAimOrHasNoGap)
{
    const auto size = static_cast<Index>(logBetween(4, 200));
    const auto occupied = static_cast<Index>(between(1, static_cast<double>(size - 1)));
    const std::vector<double> levels = awkwardLevels(size, occupied);
    const bool hasOverlap = GetParam() % 2 == 0;
    const Matrix overlap = overlapOf(size, logBetween(2, 30));
    const Matrix* metric = hasOverlap ? &overlap : nullptr;
    const Matrix hamiltonian = withEigenvalues(levels, GetParam() % 3 * 2, random());
    const Matrix fock = hasOverlap ? fockOf(hamiltonian, overlap) : hamiltonian;
    const ExactOrbitals exact = exactOrbitals(fock, metric, occupied);
    tile = anyTile();
    for (const double aim : {0.5, 1e-2, 1e-4, 1e-5}) {
        SCOPED_TRACE(testing::Message() << occupied << " of " << size << ", aim " << aim);
        if (levels[occupied - 1] == levels[occupied]) {
            EXPECT_THAT([&] { density(fock, metric, occupied, aimAt(aim)); }, isRefusedWith("no gap"));
            continue;
        }
        IterationOutcome outcome = density(fock, metric, occupied, aimAt(aim));
        expectPromise(outcome, exact.density, aim, 1e8);
        // A trace of a level that far out may move the edges by more than is promised.
        if (levels.back() < 1e4 || outcome.orbitals.value_or(OrbitalFigures{}).homo) {
            expectEdges(outcome, exact.energies[occupied - 1], exact.energies[occupied], aim);
        }
    }
}

TEST_P(RandomSystem, WithAnyThresholdIsRefusedOrNearItsEstimate)
{
    const auto size = static_cast<Index>(logBetween(20, 300));
    const Index occupied = size / 3;
    const Matrix overlap = overlapOf(size, logBetween(2, 100));
    const Matrix fock = fockOf(hamiltonianOf(size, occupied, logBetween(0.05, 3.0)), overlap);
    const Matrix exact = exactOrbitals(fock, &overlap, occupied).density;
    Aim aim = aimAt(0.0);
    aim.kind = Aim::Kind::Threshold;
    Index results = 0;
    for (const double threshold : {3.0, 0.3, 0.03, 3e-3, 1e-4, 1e-8}) {
        aim.value = threshold;
        try {
            IterationOutcome outcome = density(fock, &overlap, occupied, aim);
            EXPECT_LE(outcome.errorEstimate, 0.1) << threshold;
            EXPECT_LE(relativeDistance(resultOf(std::move(outcome.result)), exact), 2 * outcome.errorEstimate + 1e-11)
                << threshold;
            ++results;
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), testing::HasSubstr("threshold"));
        }
    }
    EXPECT_GT(results, 0);
}

TEST_P(RandomSystem, GetsItsInverseRootWithinTheAim)
{
    const auto size = static_cast<Index>(logBetween(2, 400));
    const double condition = logBetween(1.001, 1e9);
    const double aim = logBetween(1e-14 * condition * 10, 1e-2);
    tile = anyTile();
    SCOPED_TRACE(testing::Message() << size << " rows, condition " << condition << ", aim " << aim);

    const Matrix overlap = overlapOf(size, condition);
    IterationOutcome outcome = root(overlap, aimAt(aim));
    expectPromise(outcome, exactInverseRoot(overlap), aim, condition + 100);
}

INSTANTIATE_TEST_SUITE_P(, RandomSystem, testing::Range(0, 40));
INSTANTIATE_TEST_SUITE_P(Coarse, RandomSystem, testing::Range(firstCoarseSeed, firstCoarseSeed + 60));
// In these the trace asks for the fold that pushes the gap to an end.
INSTANTIATE_TEST_SUITE_P(Misleading, RandomSystem, testing::Values(2111, 2256));
INSTANTIATE_TEST_SUITE_P(Cuda, RandomSystem, testing::Range(firstSeedOnGpu, firstSeedOnGpu + 60));

} // namespace
} // namespace spamm::test
