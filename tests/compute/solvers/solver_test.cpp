#include "compute/solvers/dense/forecast.h"
#include "compute/solvers/dense/method.h"
#include "compute/solvers/solver.h"
#include "compute/sources/dense_source.h"
#include "tests/compute/solvers/iteration_fixture.h"
#include "tests/support/forwarding_device.h"

namespace spamm::test {
namespace {

class Solving : public Iterations {
protected:
    ChosenDensity by(Method method, const Matrix& fock, const Matrix* overlap, const Filling& filling,
                     double aim = 1e-6)
    {
        const Orbitals orbitals{loaded(*device, fock),
                                overlap ? std::optional(loaded(*device, *overlap)) : std::nullopt, filling};
        return densityBy(method, *device, orbitals, {.value = aim}, experience, {});
    }

    static Index stepsOf(const ChosenDensity& found, StepKind kind)
    {
        return std::ranges::count(found.outcome.steps, kind, &Step::kind);
    }

    Experience experience;
};

TEST_F(Solving, FactorsTheOverlapOnceAndOnlyRefinesItWhenTheAtomsMove)
{
    std::vector<double> spread(200);
    std::ranges::generate(spread, [value = 1e-3]() mutable { return value *= 1.035; });
    Matrix overlap = withEigenvalues(spread, 3, 1);
    const Matrix fock = fockOf(chain(200, 0.3), overlap);
    const ChosenDensity first = by(Method::Spamm, fock, &overlap, Filling::lowest(100));
    EXPECT_GT(stepsOf(first, StepKind::Factor), 4);
    EXPECT_EQ(first.outcome.steps.back().attempt, 1);
    EXPECT_GT(first.outcome.steps.front().threshold, 100 * first.outcome.steps.back().threshold);
    EXPECT_EQ(stepsOf(by(Method::Spamm, fock, &overlap, Filling::lowest(100)), StepKind::Factor), 0);

    overlap = shifted(overlap, 1e-6);
    experience.hasMoved = true;
    ChosenDensity moved = by(Method::Spamm, fock, &overlap, Filling::lowest(100));
    EXPECT_THAT(stepsOf(moved, StepKind::Factor), testing::AllOf(testing::Gt(0), testing::Le(2)));
    expectPromise(moved.outcome, exactOrbitals(fock, &overlap, 100).density, 1e-6);
}

TEST_F(Solving, AnOverlapThatIsTheIdentityCostsNoStepUntilTheAtomsMove)
{
    const Matrix fock = chain(200, 0.3);
    Matrix overlap = shifted(Matrix(200, 200), 1.0);
    ChosenDensity found = by(Method::Spamm, fock, &overlap, Filling::lowest(100));
    EXPECT_EQ(stepsOf(found, StepKind::Orthogonal), 0);
    expectPromise(found.outcome, exactOrbitals(fock, nullptr, 100).density, 1e-6);

    overlap(0, 1) = overlap(1, 0) = 1e-10;
    experience.hasMoved = true;
    EXPECT_EQ(stepsOf(by(Method::Spamm, fock, &overlap, Filling::lowest(100)), StepKind::Orthogonal), 1);
}

TEST_F(Solving, ASecondAttemptMendsTheFirstWithFewerProducts)
{
    const Matrix fock = water("fock");
    const Matrix overlap = water("overlap");
    const Filling filling = Filling::lowest(512);
    for (const Matrix* metric : {&overlap, static_cast<const Matrix*>(nullptr)}) {
        experience = {};
        ChosenDensity found = by(Method::Spamm, fock, metric, filling);
        for (int doublings = 1; doublings < 12 && found.outcome.steps.back().attempt == 1; ++doublings) {
            experience.lessonFor(filling).strictness = std::exp2(doublings);
            found = by(Method::Spamm, fock, metric, filling);
        }
        std::map<Index, Index> productsOfX;
        for (const Step& step : found.outcome.steps) {
            const bool isSquare = step.kind == StepKind::Square || step.kind == StepKind::Reflected;
            EXPECT_FALSE(isSquare && step.attempt > 1);
            productsOfX[step.attempt] += isSquare || step.kind >= StepKind::Defect ? step.validProducts : 0;
        }
        EXPECT_EQ(found.outcome.steps.back().attempt, 2);
        EXPECT_LT(productsOfX[2], productsOfX[1]);
        expectPromise(found.outcome, exactOrbitals(fock, metric, 512).density, 1e-6);
    }
}

/// Once it is cramped, it has room for no whole product but a triangle.
class CrampedDevice final : public ForwardingDevice {
public:
    bool isCramped = false;
    mutable int fetches = 0;

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override
    {
        if (isCramped && !options.rows && !options.upperTriangle) {
            throw MemoryError("no room");
        }
        ForwardingDevice::multiply(a, b, options, result, progress);
    }

    Parked parked(const DeviceMatrix& matrix) const override
    {
        return [this, copy = copiedTiles(matrix)] {
            ++fetches;
            return matrixOf(copy);
        };
    }

    std::unique_ptr<const DeviceMatrix> transposedView(const std::shared_ptr<const DeviceMatrix>& matrix) const override
    {
        DeviceResult copy;
        combine({.first = {matrix.get(), 1.0, Reading::Transposed}, .precision = matrix->layout().precision}, copy, {});
        return std::move(copy.matrix);
    }
};

TEST_F(Solving, ChangesTheBasisPanelByPanelWhereMemoryIsShort)
{
    const auto cramped = std::make_shared<CrampedDevice>();
    device = cramped;
    const Matrix fock = water("fock");
    const Matrix overlap = water("overlap");
    by(Method::Spamm, fock, &overlap, Filling::lowest(512));
    cramped->isCramped = true;
    ChosenDensity found = by(Method::Spamm, fock, &overlap, Filling::lowest(512));
    EXPECT_GT(stepsOf(found, StepKind::Orthogonal), 1);
    EXPECT_GT(stepsOf(found, StepKind::Density), 1);
    EXPECT_EQ(cramped->fetches, 2) << "to transform back, and for the check";
    EXPECT_EQ(found.outcome.steps.back().attempt, 1);
    expectPromise(found.outcome, exactOrbitals(fock, &overlap, 512).density, 1e-6);
}

TEST_F(Solving, TheRootOfAnIllConditionedOverlapComesFromTheFactor)
{
    std::vector<double> spread(200);
    std::ranges::generate(spread, [value = 1e-3]() mutable { return value *= 1.035; });
    const Matrix overlap = withEigenvalues(spread, 3, 1);
    IterationOutcome found = root(overlap, {.value = 1e-6});
    EXPECT_EQ(found.steps.back().kind, StepKind::Factor);
    EXPECT_EQ(found.steps.back().attempt, 1);
    expectPromise(found, exactInverseRoot(overlap), 1e-6, 1e3);
}

TEST_F(Solving, TheErrorOfALargeSystemHardlyEntersItsEnergy)
{
    constexpr Index size = 1000;
    const Matrix fock = chain(size, 0.05);
    const auto energyBy = [&](Method method) {
        return by(method, fock, nullptr, Filling::lowest(size / 2), 1e-3)
            .outcome.orbitals.value_or(OrbitalFigures{})
            .bandEnergy;
    };
    EXPECT_NEAR(energyBy(Method::Spamm), energyBy(Method::Dense), 1e-5);
}

TEST_F(Solving, GoesOnAfterACallThatWasStoppedAtAnyStep)
{
    const Matrix overlap = withEigenvalues({1e-3, 0.01, 0.1, 0.5, 1.0, 2.0}, 3, 1);
    const Matrix fock = fockOf(chain(6, 0.3), overlap);
    const Orbitals orbitals{loaded(*device, fock), loaded(*device, overlap), Filling::lowest(3)};
    for (int steps = 1; steps < 25; ++steps) {
        experience = {};
        const std::stop_source stop;
        const StepWatcher stopper{.hear = [&stop, left = steps](const Step&) mutable {
            if (--left == 0) {
                stop.request_stop();
            }
        }};
        EXPECT_THROW(
            densityMatrix(*device, orbitals, {.value = 1e-6}, stopper, Progress(stop.get_token()), &experience),
            Cancelled);
        ChosenDensity found = by(Method::Spamm, fock, &overlap, Filling::lowest(3));
        expectPromise(found.outcome, exactOrbitals(fock, &overlap, 3).density, 1e-6, 1e4);
    }
}

TEST_F(Solving, ATemperatureThatDoesNotBridgeTheGapTakesNoSeries)
{
    const Matrix fock = chain(100, 0.3);
    ChosenDensity found = by(Method::Spamm, fock, nullptr, {50.0, 1e-4});
    EXPECT_EQ(stepsOf(found, StepKind::Chebyshev), 0);
    expectPromise(found.outcome, exactOrbitals(fock, nullptr, 50).density, 1e-6);
}

TEST_F(Solving, APotentialWithoutATemperatureMustLieInAGap)
{
    const Matrix fock = chain(100, 0.3);
    for (const Method method : {Method::Spamm, Method::Dense}) {
        ChosenDensity found = by(method, fock, nullptr, {.potential = 0.2});
        expectPromise(found.outcome, exactOrbitals(fock, nullptr, 50).density, 1e-6);
        EXPECT_EQ(by(method, fock, nullptr, {.potential = -9.0}).outcome.result.figures.norm, 0.0);
        EXPECT_NEAR(by(method, fock, nullptr, {.potential = 9.0}).outcome.result.figures.norm, 10.0, 1e-5);
        EXPECT_THAT([&] { by(method, chain(8, 0.0, true), nullptr, {.potential = 0.0}); }, isRefusedWith("gap"));
    }
}

TEST_F(Solving, APotentialAtAnEndOfTheSpectrumIsRightOrRefused)
{
    const Matrix level = shifted(Matrix(40, 40), -1.0);
    const Matrix ladder = withEigenvalues({-1.0, -0.5, 0.5, 1.0}, 0, 1);
    for (const Method method : {Method::Spamm, Method::Dense}) {
        EXPECT_NEAR(by(method, level, nullptr, {.potential = 0.0}).outcome.result.figures.norm, std::sqrt(40.0), 1e-5);
        EXPECT_NEAR(by(method, shifted(ladder, 1.0), nullptr, {.potential = 100.0}).outcome.result.figures.norm, 2.0,
                    1e-5);
    }
    EXPECT_THAT([&] { by(Method::Spamm, ladder, nullptr, {.potential = -1.0 + 1e-9}); }, isRefusedWith("not clearly"));
}

TEST_F(Solving, TheEigensolverRefusesWhatItsRoundingDecides)
{
    const Matrix overlap = withEigenvalues({1.0, 1.0, 1.0, 1e-9}, 9, 1);
    const Matrix fock = fockOf(withEigenvalues({-1.0, -0.5, 0.5, 1.0}, 9, 2), overlap);
    const double level = by(Method::Dense, fock, &overlap, Filling::lowest(2), 1e-3)
                             .outcome.orbitals.value_or(OrbitalFigures{})
                             .homo.value_or(NAN);
    EXPECT_THAT([&] { by(Method::Dense, fock, &overlap, {.potential = level + 1e-11}, 1e-3); },
                isRefusedWith("no gap"));
    const Matrix triple = withEigenvalues({-1.0, -0.5, -0.5, -0.5, 1.0}, 0, 1);
    EXPECT_THAT([&] { by(Method::Auto, triple, nullptr, {2.0, 1e-12}, 1e-8); }, isRefusedWith("eigensolver"));
}

TEST_F(Solving, AWarmSystemInAnIllConditionedBasisIsSolvedAtLooseAimsToo)
{
    std::vector<double> spread(40);
    std::ranges::generate(spread, [value = 1e-5]() mutable { return value *= 1.33; });
    const Matrix overlap = withEigenvalues(spread, 20, 1);
    const Matrix fock = fockOf(chain(40, 0.0), overlap);
    for (const double aim : {0.1, 1e-2, 1e-3}) {
        ChosenDensity found = by(Method::Spamm, fock, &overlap, {20.0, 0.1}, aim);
        expectPromise(found.outcome, exactFilling(fock, &overlap, {20.0, 0.1}).density, aim);
    }
}

TEST_F(Solving, ALackOfAGapNamesTheTemperatureWhichThenServes)
{
    const Matrix ring = chain(64, 0.0, true);
    for (const Method method : {Method::Spamm, Method::Dense}) {
        EXPECT_THAT([&] { by(method, ring, nullptr, Filling::lowest(32)); }, isRefusedWith("give a temperature"));
        ChosenDensity found = by(method, ring, nullptr, {32.0, 0.02});
        expectPromise(found.outcome, exactFilling(ring, nullptr, {32.0, 0.02}).density, 1e-6);
    }
    EXPECT_THAT([&] { by(Method::Spamm, ring, nullptr, {31.5}); }, isRefusedWith("needs a temperature"));
    EXPECT_THAT([&] { by(Method::Spamm, ring, nullptr, {31.0, -1.0}); }, isRefusedWith("not negative"));
    EXPECT_THAT([&] { by(Method::Spamm, ring, nullptr, {32.0, 1e-12}); }, isRefusedWith("too low"));
    EXPECT_EQ(by(Method::Auto, ring, nullptr, {32.0, 1e-7}).method, Method::Dense);
}

TEST_F(Solving, AutoTakesTheEigensolverForASmallSystemAndProductsForALongOne)
{
    EXPECT_EQ(by(Method::Auto, chain(60, 0.3), nullptr, Filling::lowest(30)).method, Method::Dense);
    EXPECT_EQ(by(Method::Auto, chain(2000, 0.3), nullptr, Filling::lowest(1000)).method, Method::Spamm);
}

/// Its clock says that a tile product takes a microsecond, and that its eigensolver takes a multiple of the nominal
/// time.
class ClockedDevice final : public ForwardingDevice {
public:
    explicit ClockedDevice(double slower) : m_slower(slower) {}

    mutable int diagonalisations = 0;

    std::string name() const override { return "clocked device " + std::to_string(m_number); }

    void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                     Combination combination, DeviceResult& work, DeviceResult& result,
                     const Progress& progress) const override
    {
        ForwardingDevice::multiplyAdd(a, b, options, combination, work, result, progress);
        result.figures.seconds = 1e-6 * static_cast<double>(result.figures.validProducts);
    }

    Eigenvectors diagonalise(const DeviceMatrix& matrix, const DeviceMatrix* metric) const override
    {
        ++diagonalisations;
        Eigenvectors found = ForwardingDevice::diagonalise(matrix, metric);
        found.seconds = m_slower * KnownRates{rates()}.secondsOfEigensolver(matrix.layout().rows, true);
        return found;
    }

private:
    static inline int made = 0;
    int m_number = ++made;
    double m_slower;
};

TEST(Forecast, TimesADeviceOnceAndOnlyForALongCall)
{
    const ClockedDevice device(3.0);
    const EigensolverForecast nominal = forecastAt(ratesFor(device, 0.01), 5000, true, 0.01);
    EXPECT_FALSE(nominal.isMeasured);
    EXPECT_EQ(device.diagonalisations, 0);

    const EigensolverForecast measured = forecastAt(ratesFor(device, 10.0), 5000, true, 10.0);
    EXPECT_TRUE(measured.isMeasured);
    EXPECT_NEAR(measured.seconds / nominal.seconds, 3.0, 1e-9);
    const int trials = device.diagonalisations;
    EXPECT_NEAR(ratesFor(device, INFINITY).ofTileProduct, 1e-6, 1e-15);
    EXPECT_EQ(device.diagonalisations, trials);

    const Index rows = measured.breakEvenRows.value_or(0);
    const auto lead = [&](Index size) {
        return ratesFor(device, 0.0).secondsOfEigensolver(size, true) - 10.0 * static_cast<double>(size) / 5000;
    };
    EXPECT_LE(lead(rows - 1), 0.0);
    EXPECT_GT(lead(rows), 0.0);
}

TEST(Solver, FindsTheEnergyDensityFromWhatItsLastCallHasLeft)
{
    const auto device = std::make_shared<ClockedDevice>(1.0);
    const auto fockWith = [](double dimerisation) {
        return engine::Matrix(std::make_shared<DenseSource>("F", chain(100, dimerisation)));
    };
    for (const auto& [method, filling] :
         {std::pair(Method::Dense, Filling{50.0, 0.1}), {Method::Spamm, Filling{50.0}}}) {
        const engine::Solver solver(std::nullopt, {device, Cut::error(1e-5)}, method);
        solver.density(fockWith(0.3), filling, false, engine::Copies::Whole, {});
        for (const double dimerisation : {0.31, 0.3}) {
            device->diagonalisations = 0;
            const engine::Answer answer =
                solver.density(fockWith(dimerisation), filling, true, engine::Copies::Whole, {});
            const bool hasSolved = device->diagonalisations > 0 || answer.report.tables.back().rows() > 2;
            EXPECT_EQ(hasSolved, dimerisation != 0.3) << nameOf(method);
            EXPECT_LE(relativeDistance(readAll(*answer.energyDensity.value_or(answer.matrix).entries()),
                                       exactFilling(chain(100, dimerisation), nullptr, filling).energyDensity),
                      1e-5);
        }
    }
}

TEST_F(Solving, AutoFollowsTheMeasuredRates)
{
    for (const auto& [slower, method] : {std::pair(1e-3, Method::Dense), {1e3, Method::Spamm}}) {
        device = std::make_shared<ClockedDevice>(slower);
        ratesFor(*device, INFINITY);
        const ChosenDensity found = by(Method::Auto, chain(300, 0.3), nullptr, Filling::lowest(150));
        EXPECT_EQ(found.method, method);
        EXPECT_EQ(found.outcome.eigensolver.value_or(EigensolverForecast{}).breakEvenRows.has_value(),
                  method == Method::Spamm);
    }
}

TEST_F(Solving, AutoIteratesWhereTheEigensolverCannotShowThePromise)
{
    Matrix overlap(2, 2);
    overlap(0, 0) = 1e-9;
    overlap(1, 1) = 1e9;
    Matrix fock = overlap;
    fock(0, 0) *= -1;
    const ChosenDensity found = by(Method::Auto, fock, &overlap, Filling::lowest(1));
    EXPECT_EQ(found.method, Method::Spamm);
    EXPECT_NEAR(found.outcome.orbitals.value_or(OrbitalFigures{}).bandEnergy, -1.0, 1e-5);
}

} // namespace
} // namespace spamm::test
