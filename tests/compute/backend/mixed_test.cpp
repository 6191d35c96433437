#include "compute/device/mixed_limit.h"
#include "compute/matrix/measuring/measurement.h"
#include "tests/compute/backend/backend_fixture.h"
#include "tests/support/eigenproblems.h"

#include <numeric>
#include <random>

// Mixed products at tiles of 32, where the GPU also keeps its matrices in mixed precision.
namespace spamm::test {
namespace {

constexpr TileSize mixedTile = TileSize::T32;
constexpr Index mixedEdge = edgeOf(mixedTile);

/// Positive entries, so that no product hides in cancellation. Each tile has a size of its own, over so many decades.
Matrix scatteredTiles(Index rows, Index cols, double decades, std::uint64_t seed)
{
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<double> share;
    Matrix sizes(tilesAlong(rows, mixedTile), tilesAlong(cols, mixedTile));
    std::ranges::generate(sizes.cells(),
                          [&] { return share(random) < 0.2 ? 0.0 : std::pow(10.0, -decades * share(random)); });
    Matrix matrix(rows, cols);
    for (Index row = 0; row < rows; ++row) {
        for (Index col = 0; col < cols; ++col) {
            matrix(row, col) = sizes(row / mixedEdge, col / mixedEdge) * (0.2 + share(random)) / mixedEdge;
        }
    }
    return matrix;
}

Matrix symmetricTiles(Index size, double decades, std::uint64_t seed)
{
    Matrix matrix = scatteredTiles(size, size, decades, seed);
    mirrorUpper(matrix);
    return matrix;
}

/// What the coarsest arithmetic that is allowed for a product or a tile of this size can do to it.
double roundingOf(double size, double threshold)
{
    if (size < mixedLimitOf(Precision::Fp16, threshold)) {
        return size * 0x1p-10;
    }
    return size * (size < mixedLimitOf(Precision::Fp32, threshold) ? 0x1p-20 : 0x1p-48);
}

/// Holds each tile of `expected`, which has the valid products times `factor`, within their rounding and its own.
void expectTiles(const Matrix& found, const Matrix& expected, const Reference& reference, double threshold,
                 double factor = 1.0)
{
    Matrix difference = found;
    std::ranges::transform(found.cells(), expected.cells(), difference.cells().begin(), std::minus());
    const Matrix errors = frobeniusNorms(difference, mixedTile);
    const Matrix norms = frobeniusNorms(expected, mixedTile);
    for (Index i = 0; i < errors.rows(); ++i) {
        for (Index j = 0; j < errors.cols(); ++j) {
            double allowed = roundingOf(norms(i, j), threshold);
            for (Index l = 0; l < reference.normsA().cols(); ++l) {
                const double product = reference.normsA()(i, l) * reference.normsB()(l, j);
                allowed += product >= threshold ? std::abs(factor) * roundingOf(product, threshold) : 0.0;
            }
            ASSERT_LE(errors(i, j), allowed) << "tile " << i << ", " << j << " of norm " << norms(i, j);
        }
    }
}

TEST_P(EveryBackend, AMixedProductHasEachTileWithinTheRoundingOfItsProducts)
{
    // Ragged; with rows too long for one list of steps; and with a result that outgrows its first memory.
    for (const auto& [m, k, n, decades] : {std::tuple<Index, Index, Index, double>(300, 270, 290, 6.0),
                                           {40, 35000, 70, 1.0},
                                           {2100, 20, 1900, 5.0},
                                           {8192, 40, 140, 5.0},
                                           {300, 40, 8200, 5.0}}) {
        const Problem problem =
            problemOf(scatteredTiles(m, k, decades, 1), scatteredTiles(k, n, decades, 2), mixedTile, Precision::Fp64);
        SCOPED_TRACE(describe(problem));
        const Reference reference(problem);
        const Operands operands = load(problem);
        DeviceResult product;
        for (const double threshold : {0.2, 1e-4, 1e-7, 1e-10}) {
            SCOPED_TRACE(threshold);
            backend().multiply(*operands.a, *operands.b,
                               {.threshold = threshold, .precision = Precision::Mixed, .renewNorms = threshold < 1e-5},
                               product, {});
            const Grid<std::int32_t> workload = reference.workload(threshold);
            EXPECT_EQ(product.figures.validProducts, std::reduce(workload.cells().begin(), workload.cells().end()));
            EXPECT_EQ(product.figures.storedTiles, sparseOf(workload).count());
            EXPECT_EQ(product.matrix->fetchNorms().count(), product.figures.storedTiles);
            expectTiles(operands.result({.threshold = threshold, .precision = Precision::Mixed}),
                        reference.product(threshold), reference, threshold);
        }
        EXPECT_EQ(resultOf(std::move(product)), operands.result({.threshold = 1e-10, .precision = Precision::Mixed}));
    }
}

TEST_P(EveryBackend, AMixedProductTakesRowsAndADropTolerance)
{
    constexpr double threshold = 1e-7;
    const Problem problem =
        problemOf(decaying(300, 270, 25.0, 1), decaying(270, 290, 25.0, 2), mixedTile, Precision::Fp64);
    const Operands operands = load(problem);
    const Matrix whole = operands.result({.threshold = threshold, .precision = Precision::Mixed});
    EXPECT_EQ(operands.result({.threshold = threshold, .rows = Interval{128, 128}, .precision = Precision::Mixed}),
              onlyWithin(whole, {128, 0, 128, 290}));

    const Matrix norms = frobeniusNorms(whole, mixedTile);
    const ResultFigures thinned =
        operands.product({.threshold = threshold, .drop = 1e-3, .precision = Precision::Mixed}).figures;
    EXPECT_EQ(thinned.storedTiles, std::ranges::count_if(norms.cells(), [](double norm) { return norm >= 1e-3; }));
    EXPECT_GT(thinned.dropError, 0.0);
    EXPECT_NEAR(std::hypot(thinned.norm, thinned.dropError), frobeniusNorm(whole), 1e-6 * thinned.norm);
}

/// Made of a matrix as an iteration makes its first one.
class MixedOperand {
public:
    MixedOperand(const Device& device, const Matrix& given, double threshold, bool isSymmetric)
    {
        const SourcePtr source = sourceOf(given);
        const auto tight = device.loadWhole(*source, mixedTile, Precision::Mixed, [](const NormMap&) {}, {}).matrix;
        const Combination copy{.first = {tight.get()}, .mixedThreshold = threshold, .isSymmetric = isSymmetric};
        device.combine(copy, m_product, {});
        m_entries = resultOf(std::move(m_product));
        device.combine(copy, m_product, {});
    }

    const DeviceMatrix& matrix() const { return *m_product.matrix; }
    const Matrix& entries() const { return m_entries; } ///< As they are stored.

private:
    DeviceResult m_product;
    Matrix m_entries;
};

TEST_P(EveryBackend, AMixedStepAddsATermAndTheIdentityAndKeepsSymmetry)
{
    constexpr Index size = 410;
    constexpr double threshold = 1e-7;
    for (const bool isSymmetric : {true, false}) {
        SCOPED_TRACE(isSymmetric);
        const MixedOperand x(backend(), symmetricTiles(size, 7.0, 3), threshold, true);
        const MixedOperand other(backend(),
                                 isSymmetric ? symmetricTiles(size, 9.0, 4) : scatteredTiles(size, size, 9.0, 4),
                                 threshold, isSymmetric);
        const MixedOperand& right = isSymmetric ? x : other;
        const Reference reference(problemOf(x.entries(), right.entries(), mixedTile, Precision::Fp64));
        Matrix expected = scaled(reference.product(threshold), 1.5);
        const Matrix flipped = transposed(other.entries());
        double trace = 0.0;
        for (Index row = 0; row < size; ++row) {
            for (Index col = 0; col < size; ++col) {
                expected(row, col) += 0.7 * flipped(row, col) + (row == col ? 0.3 : 0.0);
            }
            trace += expected(row, row);
        }
        DeviceResult work;
        DeviceResult step;
        backend().multiplyAdd(x.matrix(), right.matrix(),
                              {.threshold = threshold, .upperTriangle = isSymmetric, .precision = Precision::Mixed},
                              {.first = {nullptr, 1.5},
                               .second = {&other.matrix(), 0.7, Reading::Transposed},
                               .identity = 0.3,
                               .mixedThreshold = threshold,
                               .isSymmetric = isSymmetric},
                              work, step, {});
        EXPECT_NEAR(step.figures.trace, trace, 1e-5);
        EXPECT_NEAR(step.figures.norm, frobeniusNorm(expected), 1e-5);
        const Matrix found = resultOf(std::move(step));
        expectTiles(found, expected, reference, threshold, 1.5);
        EXPECT_EQ(found == transposed(found), isSymmetric);
    }
}

TEST_P(EveryBackend, AMatrixInMixedPrecisionServesEveryCall)
{
    constexpr Index size = 410;
    constexpr double threshold = 1e-8;
    const Matrix given = symmetricTiles(size, 8.0, 5);
    const MixedOperand x(backend(), given, threshold, true);
    const MixedOperand exact(backend(), scatteredTiles(size, size, 8.0, 6), 0.0, false);
    EXPECT_EQ(exact.entries(), scatteredTiles(size, size, 8.0, 6));
    expectTiles(x.entries(), given, Reference(problemOf(Matrix(size, 1), Matrix(1, size))), threshold);

    const auto entries = x.entries().cells();
    EXPECT_NEAR(backend().innerProduct(x.matrix(), exact.matrix(), {}),
                std::inner_product(entries.begin(), entries.end(), exact.entries().cells().begin(), 0.0), 1e-12);
    EXPECT_NEAR(backend().innerProduct(x.matrix(), x.matrix(), {}), std::pow(frobeniusNorm(x.entries()), 2), 1e-12);

    const Matrix gaussian = gaussianVectors(size);
    const auto vectors = backend().vectors(size);
    const auto product = backend().vectors(size);
    vectors->randomise();
    EXPECT_LT(relativeDistance(vectors->fetch(), gaussian), 1e-14);
    product->addProduct(0.0, 1.0, exact.matrix(), *vectors, {});
    EXPECT_LT(relativeDistance(product->fetch(), denseProduct(exact.entries(), gaussian)), 1e-14);

    // Each half of the vectors has a scale of its own. A tile's rounding is about a quarter of the threshold.
    DeviceVectors::PerVector scales{};
    std::fill_n(std::fill_n(scales.begin(), 16, 0x1p300), 16, 0x1p-300);
    const auto scaled = backend().vectors(size);
    scaled->add({}, scales, *vectors);
    scaled->store(scaled->fetch());
    product->addProduct(0.0, 1.0, x.matrix(), *scaled, {});
    std::ranges::reverse(scales);
    scaled->add({}, scales, *product);
    EXPECT_LT(distanceOf(scaled->fetch(), denseProduct(x.entries(), gaussian)),
              threshold * std::sqrt(size * size / 32.0) / 4);

    DeviceResult plain;
    backend().multiply(x.matrix(), exact.matrix(), {}, plain, {});
    EXPECT_LT(relativeDistance(resultOf(std::move(plain)), denseProduct(x.entries(), exact.entries())), 1e-14);
}

TEST_P(EveryBackend, ASymmetricSquareHasTheErrorOfTheWholeFromHalfTheProducts)
{
    const SourcePtr a = sourceOf(symmetricTiles(410, 6.0, 7));
    for (const Precision precision : {Precision::Fp16, Precision::Fp32, Precision::Mixed}) {
        SCOPED_TRACE(nameOf(precision));
        const auto outcomeOf = [&](bool symmetric) {
            const Problem problem{a, a, mixedTile, precision, symmetric};
            Measurement measurement(std::make_shared<const Analysis>(sharedBackend(), problem, Progress()), {});
            return measurement.multiply({.threshold = 1e-3, .drop = 2e-3, .keepResult = true}, {});
        };
        const ProductOutcome whole = outcomeOf(false);
        const ProductOutcome mirrored = outcomeOf(true);
        const Matrix result = readAll(*mirrored.result);
        EXPECT_EQ(result, transposed(result));
        EXPECT_EQ(mirrored.figures.storedTiles, whole.figures.storedTiles);
        EXPECT_LT(mirrored.figures.validProducts, whole.figures.validProducts * 2 / 3);
        const double error = whole.error.value_or(MeasuredError{}).frobenius;
        EXPECT_GT(error, 1e-3);
        EXPECT_NEAR(mirrored.error.value_or(MeasuredError{}).frobenius, error, 0.01 * error);
    }
}

TEST_P(EveryBackend, TheDenseSquareOfOneTriangleIsTheWholeSquare)
{
    const Matrix a = symmetricTiles(200, 2.0, 8);
    for (const Precision precision : {Precision::Fp32, Precision::Fp64}) {
        const auto square =
            backend().instruments().baselines().denseSquare(*loaded(backend(), a, mixedTile, precision).matrix, {});
        EXPECT_GT(square->run({}), 0.0);
        EXPECT_LT(relativeDistance(square->result(), denseProduct(a, a)), 20 * unitRoundoff(precision));
    }
}

} // namespace
} // namespace spamm::test
