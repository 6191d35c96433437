#include "compute/sources/sparse_source.h"
#include "tests/compute/solvers/iteration_fixture.h"

#include <numeric>

namespace spamm::test {
namespace {

class HardCases : public Iterations {
protected:
    IterationOutcome expectSolved(const Matrix& fock, const Matrix* overlap, Index occupied, double aim) const
    {
        SCOPED_TRACE(testing::Message() << "aim " << aim);
        IterationOutcome outcome = density(fock, overlap, occupied, {.value = aim});
        expectPromise(outcome, exactOrbitals(fock, overlap, occupied).density, aim, 1e8);
        return outcome;
    }
};

/// F and S of one electron around a nucleus, in normalised s functions whose exponents each are `ratio` times the last.
std::pair<Matrix, Matrix> evenTemperedAtom(Index size, double ratio, double charge)
{
    Matrix fock(size, size);
    Matrix overlap(size, size);
    for (Index row = 0; row < size; ++row) {
        for (Index col = 0; col < size; ++col) {
            const double a = 0.02 * std::pow(ratio, row);
            const double b = 0.02 * std::pow(ratio, col);
            overlap(row, col) = std::pow(2 * std::sqrt(a * b) / (a + b), 1.5);
            fock(row, col) =
                overlap(row, col) * (3 * (a * b) / (a + b) - 2 * charge * std::sqrt((a + b) / std::numbers::pi));
        }
    }
    return {fock, overlap};
}

TEST_F(HardCases, WaterWithOneElectronPairTooManyGetsItEvenAtALooseAim)
{
    const Matrix overlap = water("overlap");
    const IterationOutcome outcome = expectSolved(water("fock"), &overlap, 513, 1e-2);
    EXPECT_NEAR(outcome.orbitals.value_or(OrbitalFigures{}).trace, 513.0, 0.1);
}

TEST_F(HardCases, ALevelAloneInTheGapIsFoundAmongManyOthers)
{
    constexpr Index half = 10'000;
    std::vector<SparseEntry> levels;
    for (std::int32_t row = 0; row < 2 * half; ++row) {
        const double ofBand = static_cast<double>(row) / half + (row < half ? -1.5 : -0.5);
        levels.push_back({row, row, row == half ? 0.46 : ofBand});
    }
    const SparseSource source("F", 2 * half, 2 * half, levels);
    const NamedMatrix fock{
        "F", device->load(source, device->normMap(source, tile, Precision::Fp64, {}), tile, Precision::Fp64, {})};
    for (const double aim : {1e-1, 1e-3}) {
        const IterationOutcome outcome =
            densityMatrix(*device, {fock, std::nullopt, Filling::lowest(half + 1)}, {.value = aim}, {}, {});
        const OrbitalFigures found = outcome.orbitals.value_or(OrbitalFigures{});
        EXPECT_NEAR(found.trace, half + 1, 0.5);
        EXPECT_NEAR(found.homo.value_or(NAN), 0.46, 0.01);
    }
}

TEST_F(HardCases, AWeakCouplingThatSwapsHomoAndLumoIsNotSkipped)
{
    for (const auto& [gap, coupling, aim] : {std::tuple(5e-7, 1e-3, 1e-4), {2e-8, 2e-4, 1e-6}}) {
        Matrix fock(64, 64);
        for (Index row = 2; row < 64; ++row) {
            fock(row, row) = row < 33 ? -1.0 : 1.0;
        }
        fock(1, 1) = -gap;
        fock(0, 63) = fock(63, 0) = coupling;
        expectSolved(fock, nullptr, 32, aim);
    }
}

TEST_F(HardCases, AnUncontractedBasisHasAGapThoughItsSpectrumIsVast)
{
    const auto [fock, overlap] = evenTemperedAtom(22, 2.5, 2.0);
    for (const double aim : {1e-1, 1e-3, 1e-6}) {
        const IterationOutcome outcome = expectSolved(fock, &overlap, 2, aim);
        // The levels are −Z² ÷ 2n².
        EXPECT_NEAR(outcome.orbitals.value_or(OrbitalFigures{}).homo.value_or(NAN), -0.5, 0.05);
    }
}

TEST_F(HardCases, ABasisThatIsNotNormalisedCostsNoDigits)
{
    const Matrix normalFock = chain(60, 0.3);
    const Matrix normalOverlap = shifted(scaled(chain(60, 0.1), 0.3), 1.0);
    const auto rescaled = [](Matrix matrix, double power) {
        const auto lengthOf = [&](Index row) { return std::pow(3.0, power * static_cast<double>(row * 7 % 19 - 9)); };
        for (Index row = 0; row < matrix.rows(); ++row) {
            for (Index col = 0; col < matrix.cols(); ++col) {
                matrix(row, col) *= lengthOf(row) * lengthOf(col);
            }
        }
        return matrix;
    };
    const Matrix overlap = rescaled(normalOverlap, 1.0);
    const Matrix exact = rescaled(exactOrbitals(normalFock, &normalOverlap, 30).density, -1.0);
    for (const Aim& aim : {Aim{.value = 1e-11}, Aim{.value = 1e-3, .precision = Precision::Fp32}}) {
        IterationOutcome outcome = density(rescaled(normalFock, 1.0), &overlap, 30, aim);
        expectPromise(outcome, exact, aim.value);
    }
}

TEST_F(HardCases, NoOccupiedOrbitalGivesZeros)
{
    const Matrix overlap = shifted(chain(40, 0.0), 3.0);
    IterationOutcome outcome = density(chain(40, 0.2), &overlap, 0, {.value = 1e-6});
    EXPECT_EQ(outcome.orbitals.value_or(OrbitalFigures{NAN, NAN, {}, {}}).trace, 0.0);
    EXPECT_EQ(resultOf(std::move(outcome.result)), Matrix(40, 40));
}

TEST_F(HardCases, ALinearlyDependentBasisIsNamed)
{
    auto [fock, overlap] = evenTemperedAtom(40, 1.1, 1.0);
    EXPECT_THAT([&] { density(fock, &overlap, 1, {.value = 1e-3}); }, isRefusedWith("linearly dependent"));
}

TEST_F(HardCases, EqualLevelsAreNamedLongBeforeTheStepsRunOut)
{
    Matrix shells(600, 600);
    for (Index row = 0; row < shells.rows(); ++row) {
        shells(row, row) = std::array{-1.0, 0.25, 0.25, 1.0}.at(row % 4);
    }
    Index steps = 0;
    watcher.hear = [&](const Step&) { ++steps; };
    for (const Matrix& fock : {shifted(chain(600, 0.0, true), 0.25), shells}) {
        steps = 0;
        EXPECT_THAT([&] { density(fock, nullptr, 300, {.value = 1e-7}); }, isRefusedWith("both lie at 0.25"));
        EXPECT_LT(steps, 40);
    }
}

} // namespace
} // namespace spamm::test
