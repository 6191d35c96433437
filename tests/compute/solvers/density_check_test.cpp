#include "compute/solvers/check/density_check.h"

#include "tests/compute/solvers/iteration_fixture.h"

namespace spamm::test {
namespace {

/// Levels in a row, the lower half of which are occupied. Any diagonal D commutes with them.
class DensityChecks : public Iterations {
protected:
    static constexpr Index size = 300;
    static constexpr Index occupied = size / 2;

    DensityChecks()
    {
        for (Index row = 0; row < size; ++row) {
            fock(row, row) = static_cast<double>(row) / size + (row < occupied ? 0.0 : 0.2);
            exact(row, row) = row < occupied ? 1.0 : 0.0;
        }
    }

    DensityVerdict verdictOn(const Matrix& claimed) const { return verdictOn(claimed, fock, claimed); }

    DensityVerdict verdictOn(const Matrix& claimed, const Matrix& sketchOfH, const Matrix& sketchOfX) const
    {
        const NamedMatrix h = loaded(*device, sketchOfH, tile);
        const NamedMatrix x = loaded(*device, sketchOfX, tile);
        const NamedMatrix f = loaded(*device, fock, tile);
        DeviceResult d;
        device->combine({.first = {loaded(*device, claimed, tile).matrix.get()}}, d, {});
        return checkDensity({d,
                             {.fock = f.matrix.get()},
                             {h.matrix.get(), x.matrix.get(), {}},
                             occupied,
                             d.figures.trace,
                             -0.1,
                             1.3,
                             {0.3, 0.9}},
                            {.goal = 1e-5, .proves = true, .edgeTolerance = 0.04, .firstDegree = 32, .mostDegree = 32},
                            Probes(*device, size, {}));
    }

    Matrix fock{size, size};
    Matrix exact{size, size};
};

TEST_F(DensityChecks, AcceptTheExactResultAndFindItsEdges)
{
    const DensityVerdict verdict = verdictOn(exact);
    EXPECT_LT(verdict.error, 1e-14);
    const GapEdges edges = verdict.edges.value_or(GapEdges{});
    EXPECT_NEAR(edges.homo, fock(occupied - 1, occupied - 1), verdict.doubtOfEdges);
    EXPECT_NEAR(edges.lumo, fock(occupied, occupied), verdict.doubtOfEdges);
    EXPECT_LT(verdict.doubtOfEdges, 0.05 * edges.width());
}

TEST_F(DensityChecks, SeeAMissingOrbitalAndASwapThoughBothAreIdempotentAndCommute)
{
    Matrix wrong = exact;
    wrong(occupied - 1, occupied - 1) = 0.0;
    EXPECT_EQ(verdictOn(wrong).error, INFINITY);
    wrong(occupied, occupied) = 1.0;
    EXPECT_EQ(verdictOn(wrong).error, INFINITY);

    // Nor do they take the iteration's word for H or X.
    Matrix swapped = fock;
    std::swap(swapped(occupied - 1, occupied - 1), swapped(occupied, occupied));
    EXPECT_EQ(verdictOn(wrong, swapped, wrong).error, INFINITY);
    EXPECT_EQ(verdictOn(wrong, fock, exact).error, INFINITY);
}

TEST_F(DensityChecks, BoundEveryKindOfErrorClosely)
{
    for (const auto& [row, col] :
         {std::pair<Index, Index>(3, 9), {200, 290}, {occupied - 1, occupied}, {0, size - 1}}) {
        Matrix wrong = exact;
        wrong(row, col) = wrong(col, row) = 1e-3;
        const double error = relativeDistance(wrong, exact);
        EXPECT_THAT(verdictOn(wrong).error, testing::AllOf(testing::Ge(error), testing::Le(4 * error))) << row;
    }
}

TEST_F(DensityChecks, SpectrumHoldsALevelThatLiesJustOutsideAllOthers)
{
    for (const double outlier : {1.2, 1.22, 1.3, 1e6}) {
        fock(7, 7) = outlier;
        const Spectrum spectrum(*loaded(*device, fock, tile).matrix, Probes(*device, size, {}), 0.02);
        EXPECT_GE(spectrum.upperBound(), outlier);
        EXPECT_LE(spectrum.upperBound(), 1.02 * outlier);
        EXPECT_LE(spectrum.lowerBound(), 0.0);
    }
}

} // namespace
} // namespace spamm::test
