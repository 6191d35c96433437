#include "compute/cpu/cpu_device.h"
#include "compute/cuda/cuda_device.h"
#include "compute/io/open_source.h"
#include "tests/support/coarse_device.h"
#include "tests/support/eigenproblems.h"
#include "tests/support/forwarding_device.h"
#include "tests/support/gpu_absence.h"
#include "tests/support/tile_comparison.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace spamm::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Iterations : public testing::Test {
protected:
    IterationOutcome density(const Matrix& fock, const Matrix* overlap, Index occupied, const Aim& aim,
                             const Progress& progress = {}) const
    {
        return densityMatrix(*device,
                             {loaded(*device, fock, tile),
                              overlap ? std::optional(loaded(*device, *overlap, tile)) : std::nullopt, occupied},
                             aim, watcher, progress);
    }

    IterationOutcome root(const Matrix& overlap, const Aim& aim) const
    {
        return inverseRoot(*device, loaded(*device, overlap, tile), aim, watcher, {});
    }

    /// Returns the true error. The eigensolver itself is only good to about 1e-15 times the condition number.
    static double expectPromise(IterationOutcome& outcome, const Matrix& exact, double aim, double condition = 100.0)
    {
        const double error = relativeDistance(resultOf(std::move(outcome.result)), exact);
        EXPECT_LE(error, aim);
        EXPECT_LE(outcome.errorEstimate, aim);
        EXPECT_GE(outcome.errorEstimate, error < 1e-15 * condition ? 0.0 : error / 1.5);
        return error;
    }

    DevicePtr device = makeCpuDevice();
    TileSize tile = TileSize::T16;
    StepWatcher watcher;
};

Matrix water(const std::string& matrix)
{
    return readAll(*openSource("water:cells=4x1x1,matrix=" + matrix, {}, {}).source);
}

/// A chain whose bonds alternate by this share, which opens a gap of that share of the spectrum at half filling.
Matrix chain(Index size, double alternation, bool isRing = false)
{
    Matrix matrix(size, size);
    for (Index site = 0; site < (isRing ? size : size - 1); ++site) {
        matrix(site, (site + 1) % size) = matrix((site + 1) % size, site) =
            -1.0 - (site % 2 == 0 ? 1 : -1) * alternation;
    }
    return matrix;
}

Matrix shifted(Matrix matrix, double by)
{
    for (Index row = 0; row < matrix.rows(); ++row) {
        matrix(row, row) += by;
    }
    return matrix;
}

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
        return isCoarse() ? Aim{.value = error, .precision = Precision::Fp64, .mixed = true} : Aim{.value = error};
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

    std::mt19937_64 random{static_cast<std::uint64_t>(GetParam())};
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

    const OrbitalFigures found = outcome.orbitals.value_or(OrbitalFigures{});
    const double homo = exact.energies[occupied - 1];
    const double lumo = exact.energies[occupied];
    EXPECT_LT(found.homo.value_or(NAN), lumo);
    EXPECT_GT(found.lumo.value_or(NAN), homo);
    // Rounding as much as a loose aim allows moves the estimates outwards, away from a narrow gap.
    if (!isCoarse() || aim < 1e-4) {
        EXPECT_NEAR(found.homo.value_or(NAN), homo, lumo - homo);
        EXPECT_NEAR(found.lumo.value_or(NAN), lumo, lumo - homo);
    }
    EXPECT_NEAR(found.trace, static_cast<double>(occupied), 0.5);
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
// The first finds edges beside its gap. In the others the trace asks for the fold that pushes the gap to an end.
INSTANTIATE_TEST_SUITE_P(Misleading, RandomSystem, testing::Values(1345, 2111, 2256));
INSTANTIATE_TEST_SUITE_P(Cuda, RandomSystem, testing::Range(firstSeedOnGpu, firstSeedOnGpu + 60));

TEST_F(Iterations, SkipOnWaterAndEstimateItsErrorAndEnergies)
{
    constexpr Index occupied = 512;
    const Matrix fock = water("fock");
    const Matrix overlap = water("overlap");
    const ExactOrbitals exact = exactOrbitals(fock, &overlap, occupied);
    const double energy = std::reduce(exact.energies.begin(), exact.energies.begin() + occupied);
    Index lastWork = 0;
    for (const double aim : {1e-3, 1e-5, 1e-9}) {
        IterationOutcome outcome = density(fock, &overlap, occupied, {.value = aim});
        const double error = expectPromise(outcome, exact.density, aim);
        EXPECT_LT(outcome.errorEstimate, 3 * error);
        EXPECT_EQ(outcome.steps.back().attempt, 1);
        const OrbitalFigures found = outcome.orbitals.value_or(OrbitalFigures{});
        EXPECT_NEAR(found.bandEnergy, energy, -aim * energy);
        EXPECT_NEAR(found.homo.value_or(NAN), exact.energies[occupied - 1], 0.04);
        EXPECT_NEAR(found.lumo.value_or(NAN), exact.energies[occupied], 0.08);
        Index work = 0;
        for (const Step& step : outcome.steps) {
            work += step.validProducts;
        }
        EXPECT_GT(work, std::exchange(lastWork, work));
    }
}

TEST_F(Iterations, UseAGivenThresholdInEveryProductAndStillEstimate)
{
    const Matrix fock = water("fock");
    const Matrix overlap = water("overlap");
    const Matrix exact = exactOrbitals(fock, &overlap, 512).density;
    for (const double threshold : {1e-3, 1e-7}) {
        IterationOutcome outcome = density(fock, &overlap, 512, {Aim::Kind::Threshold, threshold});
        EXPECT_THAT(outcome.steps, testing::Each(testing::Field(&Step::threshold, threshold)));
        const double error = relativeDistance(resultOf(std::move(outcome.result)), exact);
        EXPECT_GT(outcome.errorEstimate, error / 1.5);
        EXPECT_LT(outcome.errorEstimate, error * 3);
    }
}

TEST_F(Iterations, TraceEachStepForAWatcher)
{
    std::vector<Step> heard;
    watcher = {true, [&](const Step& step) { heard.push_back(step); }};
    const Matrix overlap = water("overlap");
    const IterationOutcome outcome = density(water("fock"), &overlap, 512, {.value = 1e-4});
    ASSERT_EQ(heard.size(), outcome.steps.size());
    double together = 0.0;
    for (const Step& step : heard) {
        const auto workload =
            gridOf(device->workloadCounter(step.factors)->count(step.threshold, CutMaps::Workload, {}).workload);
        Index valid = 0;
        for (Index i = 0; i < workload.rows(); ++i) {
            valid += std::reduce(workload.row(i).begin() + (step.upperTriangle ? i : 0), workload.row(i).end());
        }
        EXPECT_EQ(step.validProducts, valid) << nameOf(step.kind);
        together = std::hypot(together, step.error.value_or(NAN));
    }
    EXPECT_GT(together, outcome.errorEstimate / 4);
    EXPECT_LT(together, outcome.errorEstimate * 4);
}

/// Skips far more than it is asked to.
class CarelessDevice final : public ForwardingDevice {
public:
    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, Product& result,
                  const Progress& progress) const override
    {
        ProductOptions looser = options;
        looser.threshold *= 1e3;
        ForwardingDevice::multiply(a, b, looser, result, progress);
    }
};

TEST_F(Iterations, TightenAndRepeatUntilTheProbesAgree)
{
    device = std::make_shared<const CarelessDevice>();
    const Matrix fock = chain(600, 0.2);
    const Matrix overlap = shifted(fock, 2.5);
    IterationOutcome ofDensity = density(fock, nullptr, 300, {.value = 1e-6});
    IterationOutcome ofRoot = root(overlap, {.value = 1e-6});
    expectPromise(ofDensity, exactOrbitals(fock, nullptr, 300).density, 1e-6);
    expectPromise(ofRoot, exactInverseRoot(overlap), 1e-6);
    EXPECT_GT(ofDensity.steps.back().attempt, 1);
    EXPECT_GT(ofRoot.steps.back().attempt, 1);
}

TEST_F(Iterations, SolveTheSimplestProblems)
{
    const Matrix identity = shifted(Matrix(40, 40), 1.0);
    Matrix levels(40, 40);
    levels(7, 7) = -1.0;
    const Matrix overlap = shifted(chain(40, 0.0), 3.0);
    for (const auto& [fock, metric, occupied] : {std::tuple<const Matrix*, const Matrix*, Index>(&levels, nullptr, 1),
                                                 {&levels, &identity, 1},
                                                 {&levels, &overlap, 40},
                                                 {&identity, nullptr, 40}}) {
        IterationOutcome outcome = density(*fock, metric, occupied, {.value = 1e-9});
        expectPromise(outcome, exactOrbitals(*fock, metric, occupied).density, 1e-9);
        EXPECT_EQ(outcome.orbitals.value_or(OrbitalFigures{}).lumo.has_value(), occupied < 40);
    }
    for (const double scale : {1.0, 1e-40, 1e40}) {
        IterationOutcome outcome = root(Matrix(1, 1, 4 * scale), {.value = 1e-4});
        expectPromise(outcome, Matrix(1, 1, 0.5 / std::sqrt(scale)), 1e-4);
    }
}

TEST_F(Iterations, RefuseWhatHasNoGap)
{
    const Matrix ring = chain(200, 0.0, true);
    const Matrix overlap = shifted(scaled(ring, 0.2), 1.0);
    const auto gapless = ThrowsMessage<InputError>(HasSubstr("no gap above orbital 100"));
    for (const double aim : {1e-2, 1e-6, 1e-11}) {
        EXPECT_THAT([&] { density(ring, nullptr, 100, {.value = aim}); }, gapless) << aim;
        EXPECT_THAT([&] { density(ring, &overlap, 100, {.value = aim}); }, gapless) << aim;
    }
    EXPECT_THAT([&] { density(Matrix(200, 200), nullptr, 100, {.value = 1e-6}); }, gapless);
    EXPECT_THAT([&] { density(overlap, &overlap, 100, {.value = 1e-6}); }, gapless);
}

TEST_F(Iterations, RefuseAnOverlapThatIsNotPositiveDefinite)
{
    const auto indefinite = ThrowsMessage<InputError>(HasSubstr("not positive definite"));
    for (const double lowest : {-1.0, -1e-4, -1e-9, 0.0}) {
        std::vector<double> eigenvalues(150);
        std::iota(eigenvalues.begin(), eigenvalues.end(), 0.0);
        eigenvalues.front() = lowest;
        const Matrix overlap = withEigenvalues(eigenvalues, 3, 1);
        EXPECT_THAT([&] { root(overlap, {.value = 1e-3}); }, indefinite) << lowest;
        EXPECT_THAT([&] { density(chain(150, 0.3), &overlap, 75, {.value = 1e-3}); }, indefinite) << lowest;
    }
    EXPECT_THAT([&] { root(Matrix(9, 9), {.value = 1e-3}); }, indefinite);
}

TEST_F(Iterations, RefuseUnsymmetricMatricesButNotTheirRounding)
{
    Matrix fock = chain(100, 0.3);
    const Matrix exact = exactOrbitals(fock, nullptr, 50).density;
    fock(3, 4) += 1e-12;
    IterationOutcome outcome = density(fock, nullptr, 50, {.value = 1e-8});
    expectPromise(outcome, exact, 1e-8);

    fock(80, 2) = 1e-3;
    const auto unsymmetric = ThrowsMessage<InputError>(HasSubstr("not symmetric"));
    EXPECT_THAT([&] { density(fock, nullptr, 50, {.value = 1e-3}); }, unsymmetric);
    EXPECT_THAT([&] { root(shifted(fock, 3.0), {.value = 1e-3}); }, unsymmetric);
}

TEST_F(Iterations, RefuseAnAimBelowThePrecision)
{
    const Matrix fock = chain(100, 0.01);
    const Matrix overlap = withEigenvalues({1e-10, 0.1, 0.5, 1.0, 2.0}, 3, 1);
    const auto inFp64 = ThrowsMessage<InputError>(HasSubstr("below the precision of fp64"));
    const auto inFp32 = ThrowsMessage<InputError>(testing::ContainsRegex("below the precision of fp32.*choose fp64"));
    EXPECT_THAT([&] { density(fock, nullptr, 50, {.value = 1e-20}); }, inFp64);
    EXPECT_THAT([&] { density(fock, nullptr, 50, {.value = 3e-16}); }, inFp64);
    EXPECT_THAT([&] { root(overlap, {.value = 1e-12}); }, inFp64);
    EXPECT_THAT([&] { density(fock, nullptr, 50, {Aim::Kind::Error, 2e-7, Precision::Fp32}); }, inFp32);
    EXPECT_THAT([&] { density(fock, nullptr, 101, {.value = 1e-3}); },
                ThrowsMessage<InputError>(HasSubstr("cannot be occupied")));
}

TEST_F(Iterations, ReportProgressAndStopAfterAStep)
{
    std::stop_source stop; // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++.
    std::vector<double> fractions;
    Index steps = 0;
    watcher.hear = [&](const Step&) {
        if (++steps == 3) {
            stop.request_stop();
        }
    };
    const Progress progress(stop.get_token(),
                            [&](std::string_view, double fraction) { fractions.push_back(fraction); });
    EXPECT_THROW(density(chain(100, 0.1), nullptr, 50, {.value = 1e-8}, progress), Cancelled);
    EXPECT_EQ(steps, 3);
    EXPECT_TRUE(std::ranges::is_sorted(fractions));
    EXPECT_GT(fractions.back(), 0.0);
}

} // namespace
} // namespace spamm::test
