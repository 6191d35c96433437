#include "tests/compute/solvers/iteration_fixture.h"
#include "tests/support/forwarding_device.h"

#include <numeric>

namespace spamm::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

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
        EXPECT_NEAR(found.homo.value_or(NAN), exact.energies[occupied - 1], 0.017);
        EXPECT_NEAR(found.lumo.value_or(NAN), exact.energies[occupied], 0.017);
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
        const auto workload = gridOf(
            device->instruments().workloadCounter(step.factors)->count(step.threshold, CutMaps::Workload, {}).workload);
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
    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override
    {
        ProductOptions looser = options;
        looser.threshold *= 1e4;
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

    fock(80, 2) = 1e-4;
    outcome = density(fock, nullptr, 50, {.value = 1e-3});
    expectPromise(outcome, exact, 1e-3, 1e12);

    fock(80, 2) = 1e-2;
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
