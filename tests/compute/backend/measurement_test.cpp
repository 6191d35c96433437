#include "tests/compute/backend/backend_fixture.h"

#include "compute/core/memory.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

TileErrors errorsOf(const Matrix& approx, const Matrix& exact, TileSize tile)
{
    TileErrors errors(tilesAlong(exact.rows(), tile), tilesAlong(exact.cols(), tile));
    for (Index row = 0; row < exact.rows(); ++row) {
        for (Index col = 0; col < exact.cols(); ++col) {
            TileError& error = errors(row / edgeOf(tile), col / edgeOf(tile));
            const double difference = std::abs(approx(row, col) - exact(row, col));
            error.squaredError += std::pow(difference, 2);
            error.absoluteError += difference;
            error.largestError = std::max(error.largestError, difference);
            error.squaredExact += std::pow(exact(row, col), 2);
            error.squaredApprox += std::pow(approx(row, col), 2);
        }
    }
    return errors;
}

void expectErrorsOfResult(Multiplier& multiplier, const Problem& problem, const Matrix& exact)
{
    SCOPED_TRACE(describe(problem));
    const TileErrors expected = errorsOf(resultOf(multiplier, problem.shape()), exact, problem.tile);
    const TileErrors errors = multiplier.compareWithExact({});
    ASSERT_EQ(errors.rows(), expected.rows());
    ASSERT_EQ(errors.cols(), expected.cols());
    for (const auto figure : {&TileError::squaredError, &TileError::absoluteError, &TileError::largestError,
                              &TileError::squaredExact, &TileError::squaredApprox}) {
        for (Index tile = 0; tile < std::ssize(errors.cells()); ++tile) {
            const double wanted = expected.cells()[tile].*figure;
            ASSERT_NEAR(errors.cells()[tile].*figure, wanted, 1e-6 * wanted) << "tile " << tile;
        }
    }
}

void expectCurve(Multiplier& multiplier, const Reference& reference, const std::vector<double>& thresholds)
{
    SCOPED_TRACE(describe(reference.problem()));
    const std::vector<double> errors = multiplier.skippingErrors(thresholds, {});
    ASSERT_EQ(errors.size(), thresholds.size());
    const double tolerance = reference.problem().precision == Precision::Fp64 ? 1e-12 : 1e-3;
    for (std::size_t point = 0; point < errors.size(); ++point) {
        const double expected = reference.skippingError(thresholds[point]);
        EXPECT_NEAR(errors[point], expected, tolerance * expected) << "threshold " << thresholds[point];
    }
}

TEST_P(EveryBackend, ComparesWithTheProductOfTheUnroundedInputs)
{
    for (const auto& [tile, precision] :
         {std::pair{TileSize::T16, Precision::Bf16}, std::pair{TileSize::T32, Precision::Fp32},
          std::pair{TileSize::T64, Precision::Fp16}, std::pair{TileSize::T128, Precision::Fp64}}) {
        const Problem problem = raggedProblem(tile, precision);
        const Matrix exact = denseProduct(readAll(*problem.a), readAll(*problem.b));
        const double threshold = Reference(problem).thresholdFor(0.2);
        const auto multiplier = load(problem);
        multiplier->multiply(threshold, {0.5}, {});
        expectErrorsOfResult(*multiplier, problem, mrelu(exact, 0.5));
        multiplier->multiply(threshold, {}, {});
        expectErrorsOfResult(*multiplier, problem, exact);
    }
}

TEST_P(EveryBackend, ComparesPanelByPanel)
{
    for (const auto [m, k, n] : {Shape{1030, 3, 1100}, Shape{5, 8300, 7}}) {
        const Problem problem = problemOf(decaying(m, k, 2.0, 22), decaying(k, n, 2.0, 23));
        const Shape panels = referencePanels(problem);
        ASSERT_TRUE(panels.m < m || panels.k < k || panels.n < n);
        const auto multiplier = load(problem);
        multiplier->multiply(Reference(problem).thresholdFor(0.4), {}, {});
        expectErrorsOfResult(*multiplier, problem, denseProduct(readAll(*problem.a), readAll(*problem.b)));
    }
}

TEST_P(EveryBackend, ReportsAnOverflowAsNoNumber)
{
    const auto multiplier = load(problemOf(Matrix(2, 2, 1e30), Matrix(2, 2, 1e30)));
    multiplier->multiply(0.0, {}, {});
    EXPECT_FALSE(std::isfinite(multiplier->compareWithExact({})(0, 0).squaredError));
}

TEST_P(EveryBackend, MeasuresTheCurveInEveryPrecisionAndTileSize)
{
    // The smallest errors are a billionth of the largest, so a difference of two products would not give them.
    const Problem matrices = problemOf(decaying(131, 270, 14.0, 24), decaying(270, 70, 10.0, 25));
    for (const Precision precision : allPrecisions) {
        for (const TileSize tile : allTileSizes) {
            const Reference reference({matrices.a, matrices.b, tile, precision});
            const double middle = reference.thresholdFor(0.7);
            expectCurve(*load(reference.problem()), reference,
                        {0.0, reference.thresholdFor(1.0), reference.thresholdFor(0.95), middle, middle, infinity});
        }
    }
}

TEST_P(EveryBackend, MeasuresACurveWithManyPointsOverALongInnerDimension)
{
    const Reference reference(problemOf(decaying(17, 8300, 5.0, 26), decaying(8300, 3, 5.0, 27), TileSize::T16));
    std::vector<double> thresholds;
    for (int percent = 99; percent > 25; --percent) {
        thresholds.push_back(reference.thresholdFor(percent / 100.0));
    }
    expectCurve(*load(reference.problem()), reference, thresholds);
}

TEST_P(EveryBackend, MeasuresTheCurveOfTinyTimesHugeAndOfZero)
{
    for (const double factor : {0x1p-90, 0.0}) {
        const Reference reference(
            problemOf(scaled(decaying(70, 90, 9.0, 28), factor), scaled(decaying(90, 50, 6.0, 29), 0x1p90)));
        expectCurve(*load(reference.problem()), reference, {reference.thresholdFor(0.6), infinity});
    }
}

TEST_P(EveryBackend, TimesTheSameProductThatItComputes)
{
    for (const Precision precision : allPrecisions) {
        const Problem problem = raggedProblem(TileSize::T32, precision);
        SCOPED_TRACE(describe(problem));
        const double threshold = Reference(problem).thresholdFor(0.3);
        const auto multiplier = load(problem);
        multiplier->multiply(threshold, {}, {});
        const Matrix expected = resultOf(*multiplier, problem.shape());

        multiplier->multiply(threshold, {1.0}, {});
        EXPECT_GT(multiplier->timeDense({}), 0.0);
        EXPECT_GT(multiplier->timeProduct(threshold, {}), 0.0);
        EXPECT_EQ(resultOf(*multiplier, problem.shape()), expected);
        expectErrorsOfResult(*multiplier, problem, denseProduct(readAll(*problem.a), readAll(*problem.b)));
    }
}

TEST_P(EveryBackend, TimesTheWholeDenseProduct)
{
    for (const Precision precision : allPrecisions) {
        const Reference reference(raggedProblem(TileSize::T32, precision));
        const auto multiplier = load(reference.problem());
        multiplier->timeDense({});
        EXPECT_TRUE(isSumOfValidProducts(resultOf(*multiplier, reference.problem().shape()), reference, 0.0))
            << describe(reference.problem());
    }
}

TEST_P(EveryBackend, RefusesAResultThatNoMemoryHolds)
{
    constexpr Index side = Index{1} << 19;
    const Problem problem = problemOf(Matrix(side, 1), Matrix(1, side), TileSize::T128);
    const NormMaps maps{std::make_shared<const NormMap>(NormMap{{side / 128, 1}}),
                        std::make_shared<const NormMap>(NormMap{{1, side / 128}})};
    EXPECT_THROW(backend().load(problem, maps, {}), MemoryError);
}

TEST_P(EveryBackend, StopsWhenAskedAndWorksAfterwards)
{
    const Problem problem = raggedProblem(TileSize::T32, Precision::Fp32);
    const NormMaps maps = normMaps(problem);
    const auto multiplier = backend().load(problem, maps, {});
    std::stop_source stop; // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++.
    stop.request_stop();
    const Progress stopped(stop.get_token());

    EXPECT_THROW(backend().normMap(*problem.a, problem.tile, problem.precision, stopped), Cancelled);
    EXPECT_THROW(backend().workloadCounter(maps)->count(1.0, stopped), Cancelled);
    EXPECT_THROW(backend().load(problem, maps, stopped), Cancelled);
    multiplier->multiply(0.0, {}, {});
    EXPECT_THROW(multiplier->compareWithExact(stopped), Cancelled);
    EXPECT_THROW(multiplier->multiply(0.0, {}, stopped), Cancelled);
    EXPECT_THROW(multiplier->skippingErrors(std::array{1.0}, stopped), Cancelled);
    EXPECT_THROW(multiplier->timeProduct(0.0, stopped), Cancelled);
    EXPECT_THROW(multiplier->timeDense(stopped), Cancelled);

    multiplier->multiply(1.0, {}, {});
    EXPECT_TRUE(isSumOfValidProducts(resultOf(*multiplier, problem.shape()), Reference(problem), 1.0));
}

} // namespace
} // namespace spamm::test
