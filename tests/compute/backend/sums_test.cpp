#include "compute/core/norm.h"
#include "compute/cpu/cpu_device.h"
#include "compute/solvers/dense/diagonalisation.h"
#include "tests/compute/backend/backend_fixture.h"
#include "tests/support/eigenproblems.h"

#include <numeric>

namespace spamm::test {
namespace {

constexpr Index size = 300;

double entryOf(const Matrix& matrix, Reading reading, Index row, Index col)
{
    const bool flips = reading == Reading::Transposed || (reading == Reading::UpperMirrored && col < row);
    return matrix(flips ? col : row, flips ? row : col);
}

/// Tiles from 1 down to 1e-8 or so, some of them missing, in no symmetric pattern.
Matrix patchy(TileSize tile, std::uint64_t seed)
{
    return withHoles(decaying(size, size, 20.0, seed), std::min<Index>(edgeOf(tile), 64), 0.3, seed + 1);
}

void expectSum(DeviceResult& sum, Matrix expected, TileSize tile, double drop)
{
    const Precision precision = sum.matrix->layout().precision;
    const Matrix norms = frobeniusNorms(expected, tile);
    double dropped = 0.0;
    double trace = 0.0;
    for (Index row = 0; row < size; ++row) {
        for (Index col = 0; col < size; ++col) {
            if (norms(row / edgeOf(tile), col / edgeOf(tile)) < drop) {
                dropped = std::hypot(dropped, std::exchange(expected(row, col), 0.0));
            }
        }
        trace += expected(row, row);
    }
    const double tolerance = precision == Precision::Fp64 ? 1e-13 : 2e-7;
    const auto kept = std::ranges::count_if(norms.cells(), [&](double norm) { return norm > 0.0 && norm >= drop; });
    EXPECT_EQ(sum.figures.storedTiles, kept);
    EXPECT_EQ(sum.matrix->fetchNorms().count(), kept);
    EXPECT_NEAR(sum.figures.dropError, dropped, tolerance * dropped);
    EXPECT_NEAR(sum.figures.norm, frobeniusNorm(expected), tolerance * sum.figures.norm);
    EXPECT_NEAR(sum.figures.trace, trace, tolerance * size);
    const Matrix found = resultOf(std::move(sum));
    for (std::size_t at = 0; at < found.cells().size(); ++at) {
        ASSERT_NEAR(found.cells()[at], expected.cells()[at], tolerance * std::abs(expected.cells()[at]) + 1e-15) << at;
    }
}

TEST_P(EveryBackend, CombinesMatricesInEveryReading)
{
    for (const TileSize tile : allTileSizes) {
        const Matrix a = roundedMatrix(patchy(tile, 1), Precision::Fp32);
        const Matrix b = patchy(tile, 3);
        const NamedMatrix first = loaded(backend(), a, tile, Precision::Fp32);
        const NamedMatrix second = loaded(backend(), b, tile, Precision::Fp64);
        for (const auto& [ofA, ofB, identity, drop, precision] :
             {std::tuple(Reading::AsItIs, Reading::Transposed, 0.0, 0.0, Precision::Fp64),
              {Reading::UpperMirrored, Reading::AsItIs, 0.75, 1e-3, Precision::Fp32},
              {Reading::Transposed, Reading::UpperMirrored, -2.0, 0.1, Precision::Fp64}}) {
            SCOPED_TRACE(testing::Message() << "tile " << edgeOf(tile) << ", identity " << identity);
            Matrix expected(size, size);
            for (Index row = 0; row < size; ++row) {
                for (Index col = 0; col < size; ++col) {
                    expected(row, col) = -1.5 * entryOf(a, ofA, row, col) + 0.3 * entryOf(b, ofB, row, col);
                }
                expected(row, row) += identity;
            }
            // The result first holds a smaller sum, whose memory is not enough.
            DeviceResult sum;
            backend().combine({.first = {first.matrix.get()}, .drop = INFINITY}, sum, {});
            EXPECT_NEAR(sum.figures.dropError, frobeniusNorm(a), 1e-12);
            backend().combine(
                {{first.matrix.get(), -1.5, ofA}, {second.matrix.get(), 0.3, ofB}, identity, drop, precision}, sum, {});
            expectSum(sum, expected, tile, drop);
        }
        EXPECT_NEAR(backend().innerProduct(*first.matrix, *second.matrix, {}),
                    std::inner_product(a.cells().begin(), a.cells().end(), b.cells().begin(), 0.0), 1e-11);
    }
}

TEST_P(EveryBackend, ComputesAndCountsOneTriangle)
{
    for (const auto& [tile, precision] : {std::pair(TileSize::T16, Precision::Fp16),
                                          {TileSize::T32, Precision::Fp32},
                                          {TileSize::T64, Precision::Tf32},
                                          {TileSize::T128, Precision::Fp64}}) {
        const Problem problem = problemOf(patchy(tile, 5), patchy(tile, 7), tile, precision);
        SCOPED_TRACE(describe(problem));
        const Reference reference(problem);
        const double threshold = reference.thresholdFor(0.15);
        const Grid<std::int32_t> workload = reference.workload(threshold);
        Index upper = 0;
        for (Index i = 0; i < workload.rows(); ++i) {
            upper += std::reduce(workload.row(i).begin() + i, workload.row(i).end());
        }
        const Operands operands = load(problem);
        DeviceResult whole = operands.product({.threshold = threshold});
        const DeviceResult triangle = operands.product({.threshold = threshold, .upperTriangle = true});
        EXPECT_EQ(whole.figures.validProducts, std::reduce(workload.cells().begin(), workload.cells().end()));
        EXPECT_EQ(triangle.figures.validProducts, upper);
        EXPECT_LT(triangle.figures.storedTiles, whole.figures.storedTiles);

        DeviceResult mirrored;
        backend().combine({{triangle.matrix.get(), 1.0, Reading::UpperMirrored}}, mirrored, {});
        const Matrix found = resultOf(std::move(mirrored));
        const Matrix expected = resultOf(std::move(whole));
        for (Index row = 0; row < size; ++row) {
            for (Index col = 0; col < size; ++col) {
                ASSERT_EQ(found(row, col), entryOf(expected, Reading::UpperMirrored, row, col)) << row << ", " << col;
            }
        }
    }
}

TEST_P(EveryBackend, MirrorsAProductInOneCallAsInTwo)
{
    for (const auto& [tile, precision, drop] : {std::tuple(TileSize::T16, Precision::Fp32, 1e-2),
                                                {TileSize::T32, Precision::Fp64, 0.0},
                                                {TileSize::T128, Precision::Fp64, 0.0}}) {
        const Problem problem = problemOf(patchy(tile, 5), patchy(tile, 7), tile, precision);
        SCOPED_TRACE(describe(problem));
        const Operands operands = load(problem);
        const ProductOptions options{.threshold = 1e-4, .upperTriangle = true};
        DeviceResult work;
        DeviceResult inTwo;
        backend().combine({{operands.product(options).matrix.get(), 1.0, Reading::UpperMirrored}}, inTwo, {});
        DeviceResult inOne;
        backend().multiplyAdd(*operands.a, *operands.b, options,
                              {.first = {}, .drop = drop, .precision = precision, .isSymmetric = true}, work, inOne,
                              {});
        EXPECT_EQ(inOne.figures.dropError > 0.0, drop > 0.0);
        expectSum(inOne, resultOf(std::move(inTwo)), tile, drop);
    }
}

TEST(MirroringOnTheCpu, NeedsRoomForBothTriangles)
{
    const DevicePtr cpu = makeCpuDevice();
    constexpr Index side = 1024;
    const auto a = loaded(*cpu, Matrix(side, side, 1.0), TileSize::T16, Precision::Fp64).matrix;
    const auto squareWithin = [&](Index bytes) {
        ProductOptions options{.upperTriangle = true};
        options.mostBytes = bytes;
        DeviceResult work;
        DeviceResult square;
        cpu->multiplyAdd(*a, *a, options, {.first = {}, .isSymmetric = true}, work, square, {});
        return square.figures.storedTiles;
    };
    constexpr Index bytesOfSquare = side * side * Index{sizeof(double)};
    EXPECT_EQ(squareWithin(bytesOfSquare * 3 / 2), side / 16 * side / 16);
    EXPECT_THROW(squareWithin(bytesOfSquare * 3 / 4), MemoryError);
}

TEST_P(EveryBackend, AddsAndMultipliesVectors)
{
    const auto onDevice = [&](const Matrix& entries) {
        std::unique_ptr<DeviceVectors> vectors = backend().vectors(entries.rows());
        vectors->store(entries);
        return vectors;
    };
    const Matrix given = decaying(291, DeviceVectors::count, 0.0, 31);
    const Matrix before = decaying(270, DeviceVectors::count, 0.0, 32);
    const auto expectSums = [&](const DeviceVectors& sums, double keep, const Matrix& added) {
        const Matrix found = sums.fetch();
        for (std::size_t at = 0; at < found.cells().size(); ++at) {
            ASSERT_NEAR(found.cells()[at], keep * before.cells()[at] + 3.0 * added.cells()[at], 1e-12) << at;
        }
    };
    for (const Precision precision : {Precision::Fp32, Precision::Fp64}) {
        for (const TileSize tile : allTileSizes) {
            const Matrix matrix = withHoles(decaying(270, 291, 4.0, 33), edgeOf(tile), 0.3, 34);
            const auto sums = onDevice(before);
            sums->addProduct(-0.5, 3.0, *loaded(backend(), matrix, tile, precision).matrix, *onDevice(given), {});
            expectSums(*sums, -0.5, denseProduct(roundedMatrix(matrix, precision), given));
        }
    }
    const auto sums = onDevice(Matrix(270, DeviceVectors::count, NAN));
    DeviceVectors::PerVector threes{};
    threes.fill(3.0);
    sums->add({}, threes, *onDevice(before));
    expectSums(*sums, 0.0, before);

    DeviceVectors::PerVector numbers{};
    std::iota(numbers.begin(), numbers.end(), 0.0);
    sums->add(numbers, threes, *onDevice(before));
    sums->add(threes, numbers, *onDevice(before));
    const DeviceVectors::PerVector dots = sums->dots(*onDevice(before));
    for (Index vector = 0; vector < DeviceVectors::count; ++vector) {
        double squares = 0.0;
        for (Index row = 0; row < before.rows(); ++row) {
            squares += before(row, vector) * before(row, vector);
        }
        EXPECT_NEAR(dots[vector], (10 * numbers[vector] + 9) * squares, 1e-9) << vector;
    }
    EXPECT_EQ(backend().vectors(7)->fetch(), Matrix(7, DeviceVectors::count));
}

TEST_P(EveryBackend, KeepsThePromiseOfADensityMatrix)
{
    constexpr Index occupied = 110;
    std::vector<double> energies(size);
    std::vector<double> metric(size);
    for (Index at = 0; at < size; ++at) {
        energies[at] = static_cast<double>(at) / size + (at < occupied ? -1.0 : -0.6);
        metric[at] = 0.3 + static_cast<double>(at) / size;
    }
    const Matrix overlap = withEigenvalues(metric, 3, 1);
    const Matrix fock = fockOf(withEigenvalues(energies, 3, 2), overlap);
    const Matrix exact = exactOrbitals(fock, &overlap, occupied).density;
    for (const auto& [tile, aim, precision] :
         {std::tuple(TileSize::T16, 1e-4, Precision::Fp32), {TileSize::T128, 1e-10, Precision::Fp64}}) {
        IterationOutcome outcome = densityMatrix(
            backend(), {loaded(backend(), fock, tile), loaded(backend(), overlap, tile), Filling::lowest(occupied)},
            {.value = aim}, {}, {});
        EXPECT_EQ(ofEntries(precisionOf(outcome)), precision);
        EXPECT_LE(relativeDistance(resultOf(std::move(outcome.result)), exact), aim);
    }
    const NamedMatrix s = loaded(backend(), overlap);
    const NamedMatrix f = loaded(backend(), fock);
    EXPECT_NEAR(backend().diagonalise(*f.matrix, s.matrix.get()).values[occupied], energies[occupied], 1e-12);
    EXPECT_THROW(backend().diagonalise(*s.matrix, f.matrix.get()), InputError);
    IterationOutcome dense =
        densityByDiagonalisation(backend(), {f, s, Filling::lowest(occupied)}, {.value = 1e-10}, {});
    EXPECT_LE(relativeDistance(resultOf(std::move(dense.result)), exact), 1e-12);
}

} // namespace
} // namespace spamm::test
