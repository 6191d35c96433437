// Seeded systems of many kinds, each held against an eigensolver. --gtest_random_seed=N hunts among others.

#include "compute/cuda/cuda_device.h"
#include "tests/compute/solvers/iteration_fixture.h"
#include "tests/support/coarse_device.h"
#include "tests/support/gpu_absence.h"

#include <random>

namespace spamm::test {
namespace {

constexpr int firstSeedOnGpu = 100;
constexpr int firstCoarseSeed = 1000;

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture a parameter
class RandomSystem : public Iterations, public testing::WithParamInterface<int> {
protected:
    void SetUp() override
    {
        if (GetParam() >= firstCoarseSeed) {
            device = std::make_shared<const CoarseDevice>();
            return;
        }
        try {
            device = GetParam() < firstSeedOnGpu ? device : makeCudaDevice();
        } catch (const DeviceError& error) {
            skipForLackOfGpu(error.what());
        }
    }

    /// Systems this small are not rounded to fp16 unless they ask for it.
    bool isCoarse() const { return GetParam() >= firstSeedOnGpu && GetParam() % 4 != 0; }

    Aim aimAt(double error) const
    {
        return isCoarse() ? Aim{.value = error, .precision = Precision::Mixed} : Aim{.value = error};
    }

    /// Mostly 32 on the GPU, where only that has mixed precision.
    TileSize anyTile()
    {
        const TileSize any = allTileSizes.at(random() % allTileSizes.size());
        return isCoarse() ? TileSize::T32 : any;
    }

    double between(double low, double high) { return std::uniform_real_distribution(low, high)(random); }
    double logBetween(double low, double high) { return std::exp(between(std::log(low), std::log(high))); }

    Matrix overlapOf(Index size, double condition)
    {
        // In real bases, few functions are nearly dependent.
        const double dependent = logBetween(0.003, 1.0);
        const double scale = logBetween(1e-3, 1e3);
        std::vector<double> eigenvalues{scale / condition, scale};
        while (std::ssize(eigenvalues) < size) {
            eigenvalues.push_back(
                scale / logBetween(1.0, between(0.0, 1.0) < dependent ? condition : std::min(condition, 5.0)));
        }
        return withEigenvalues(eigenvalues, 3, random());
    }

    /// In hartree or another unit, around any zero, and in half the cases with core levels far below.
    Matrix hamiltonianOf(Index size, Index occupied, double gap)
    {
        const double cores = between(-0.3, 0.3);
        std::vector<double> energies{0.0, gap};
        for (Index orbital = 1; orbital < size - 1; ++orbital) {
            const double below = between(0.0, 1.0) < cores ? between(10.0, 40.0) : between(0.0, 1.0);
            energies.push_back(orbital < occupied ? -below : gap + between(0.0, 2.0));
        }
        return scaled(shifted(withEigenvalues(energies, 4, random()), between(-3.0, 3.0)), logBetween(1e-3, 3e3));
    }

    /// Two bands around a gap of 1, and what the seed puts into that gap or far outside.
    std::vector<double> awkwardLevels(Index size, Index occupied)
    {
        std::vector<double> levels(size);
        for (Index orbital = 0; orbital < size; ++orbital) {
            levels[orbital] = (orbital < occupied ? -1 : 1) * between(0.5, 1.5);
        }
        double& homo = levels[occupied - 1];
        double& lumo = levels[occupied];
        switch (GetParam() % 5) {
        case 0: homo = between(0.3, 0.499); break;
        case 1: lumo = between(-0.499, -0.3); break;
        case 2: lumo = (homo = between(-0.4, 0.4)) + logBetween(1e-7, 1e-2); break;
        case 3: lumo = homo = between(-0.4, 0.4); break;
        default: levels.back() = logBetween(1e2, 1e6);
        }
        return levels;
    }

    static void expectEdges(const IterationOutcome& outcome, double homo, double lumo, double aim)
    {
        const OrbitalFigures found = outcome.orbitals.value_or(OrbitalFigures{});
        const double tolerance = (aim <= 1e-5 ? 0.05 : 0.5) * (lumo - homo);
        EXPECT_NEAR(found.homo.value_or(NAN), homo, tolerance);
        EXPECT_NEAR(found.lumo.value_or(NAN), lumo, tolerance);
    }

    std::mt19937_64 random{static_cast<std::uint64_t>(GetParam()) + 10'000ULL * GTEST_FLAG_GET(random_seed)};
};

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
