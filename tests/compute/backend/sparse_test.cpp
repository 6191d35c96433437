#include "tests/compute/backend/backend_fixture.h"

#include "compute/core/norm.h"
#include "compute/device/resident_source.h"
#include "compute/matrix/measuring/measurement.h"
#include "compute/sources/sparse_source.h"

#include <random>

namespace spamm::test {
namespace {

/// Of small integers, whose products every precision sums exactly.
using Entries = std::vector<SparseEntry>;

SparseGrid<double> sparseProduct(const SparseGrid<double>& a, const SparseGrid<double>& b)
{
    Entries terms;
    for (std::int32_t row = 0; row < a.rows(); ++row) {
        const SparseLine<double> ofA = a.row(row);
        for (Index at = 0; at < ofA.size(); ++at) {
            const SparseLine<double> ofB = b.row(ofA.cols[at]);
            for (Index other = 0; other < ofB.size(); ++other) {
                terms.push_back({row, ofB.cols[other], ofA.values[at] * ofB.values[other]});
            }
        }
    }
    return SparseSource("the product", a.rows(), b.cols(), terms).nonzeros(0.0, {});
}

/// Reads the occupied tiles alone.
SparseGrid<double> entriesOf(const MatrixSource& source, TileSize tile)
{
    const Index edge = edgeOf(tile);
    std::vector<RowCells<double>> rows(source.rows());
    for (Index top = 0; top < source.rows(); top += edge) {
        for (const Interval& run : source.occupiedTiles(top / edge, tile, Precision::Fp64)) {
            const Index left = run.first * edge;
            Matrix piece(std::min(edge, source.rows() - top), std::min(run.count * edge, source.cols() - left));
            source.read({top, left, piece.rows(), piece.cols()}, piece.cells().data(), piece.cols());
            for (Index at = 0; at < std::ssize(piece.cells()); ++at) {
                if (piece.cells()[at] != 0.0) {
                    rows[top + at / piece.cols()].add(left + at % piece.cols(), piece.cells()[at]);
                }
            }
        }
    }
    return {std::move(rows), source.cols()};
}

/// All three stages, on matrices whose dense arrays no machine holds.
void expectExactProduct(const DevicePtr& device, Index n, const Entries& ofA, const Entries& ofB, TileSize tile,
                        Precision precision)
{
    const auto a = std::make_shared<const SparseSource>("A", n, n, ofA);
    const auto b = std::make_shared<const SparseSource>("B", n, n, ofB);
    const SparseGrid<double> expected = sparseProduct(a->nonzeros(0.0, {}), b->nonzeros(0.0, {}));
    const double norm = euclideanNorm(expected.values());
    ASSERT_GT(norm, 0.0);

    const auto analysis = std::make_shared<const Analysis>(device, Problem{a, b, tile, precision}, Progress());
    const SparseGrid<double> sumsOfNorms = sparseProduct(analysis->maps().a->norms, analysis->maps().b->norms);
    const CutResult nothing = analysis->evaluate(Cut::threshold(1e30), CutMaps::WorkloadAndBounds, {});
    EXPECT_TRUE(std::ranges::equal(nothing.maps.bounds.columns(), sumsOfNorms.columns()));
    EXPECT_NEAR(nothing.maps.errorBound, euclideanNorm(sumsOfNorms.values()), 1e-9 * nothing.maps.errorBound);
    const CutResult all = analysis->evaluate(Cut::threshold(0.0), CutMaps::Workload, {});
    EXPECT_TRUE(std::ranges::equal(all.maps.workload.columns(), sumsOfNorms.columns()));

    Measurement measurement(analysis, {});
    EXPECT_NEAR(measurement.skippingErrors(std::array{1e30}, {}).front(), norm, 1e-6 * norm);
    EXPECT_EQ(measurement.fastestDense({}).seconds, std::nullopt);
    const ProductOutcome outcome = measurement.multiply({.keepResult = true}, {});
    EXPECT_EQ(outcome.error.value_or(MeasuredError{}).frobenius, 0.0);
    EXPECT_NEAR(outcome.error.value_or(MeasuredError{}).normExact, norm, 1e-9 * norm);
    EXPECT_LT(outcome.peakBytes, Index{4} << 30);
    EXPECT_TRUE(entriesOf(*outcome.result, tile) == expected);
}

TEST_P(EveryBackend, MultipliesALongBand)
{
    constexpr std::int32_t n = 300'001;
    Entries a;
    Entries b;
    for (std::int32_t row = 0; row + 5 < n; row += 2) {
        a.push_back({row, row + 5, 1.0 + row % 7});
        a.push_back({row + 1, row + 1, -2.0});
        b.push_back({row + 5, row, 1.0 + row % 5});
    }
    expectExactProduct(sharedBackend(), n, a, b, TileSize::T16, Precision::Fp32);
}

TEST_P(EveryBackend, MultipliesEntriesScatteredOverTwoMillionRows)
{
    constexpr std::int32_t n = 2'000'000;
    const auto scatter = [](std::uint64_t seed) {
        std::mt19937_64 random(seed);
        std::uniform_int_distribution<std::int32_t> place(0, n - 1);
        std::pair<Entries, Entries> entries{{{n - 1, 0, 3.0}}, {{0, n - 1, 5.0}}};
        for (int count = 0; count < 300; ++count) {
            const std::int32_t inner = place(random);
            for (const double value : {1.0, -2.0}) {
                entries.first.push_back({place(random), inner, value});
                entries.second.push_back({inner, place(random), value + 4.0});
            }
        }
        return entries;
    };
    for (const Precision precision : {Precision::Fp64, Precision::Fp16}) {
        const auto [a, b] = scatter(inputBytes(precision));
        expectExactProduct(sharedBackend(), n, a, b, TileSize::T32, precision);
    }
}

TEST_P(EveryBackend, AgreesOnRaggedPatternsInEveryPrecisionAndTileSize)
{
    for (const TileSize tile : allTileSizes) {
        const SourcePtr a = sparseSourceOf(withHoles(decaying(270, 400, 5.0, 50), edgeOf(tile), 0.4, 51));
        const SourcePtr b = sparseSourceOf(withHoles(decaying(400, 263, 5.0, 52), edgeOf(tile), 0.4, 53));
        for (const Precision precision : entryPrecisions) {
            expectAgreement({a, b, tile, precision}, {0.03, 1.0});
        }
    }
}

TEST_P(EveryBackend, AgreesWhereWholePatchesAreEmpty)
{
    const auto sparse = [](Index rows, Index cols, std::uint64_t seed) {
        return sparseSourceOf(withHoles(withHoles(decaying(rows, cols, 3.0, seed), 256, 0.3, seed), 16, 0.85, seed));
    };
    const SourcePtr a = sparse(1100, 1300, 54);
    expectAgreement({a, sparse(1300, 1050, 55), TileSize::T16, Precision::Fp16}, {0.001});
    expectAgreement({a, sparseSourceOf(Matrix(1300, 70)), TileSize::T32, Precision::Fp64}, {1.0});
}

TEST_P(EveryBackend, LoadsOnlyTheTilesThatTheMapLists)
{
    const Matrix a = decaying(300, 290, 4.0, 56);
    const Matrix b = decaying(290, 270, 4.0, 57);
    for (const Precision precision : entryPrecisions) {
        for (const TileSize tile : allTileSizes) {
            const auto loadPart = [&](const Matrix& matrix, const Block& part) {
                const SourcePtr source = sourceOf(matrix);
                const NormMap map = backend().normMap(*source, tile, precision, {});
                const Block tiles{part.row / edgeOf(tile), part.col / edgeOf(tile), tilesAlong(part.rows, tile),
                                  tilesAlong(part.cols, tile)};
                return backend().load(*source, map.with(restricted(map.norms, tiles)), tile, precision, {});
            };
            const Block ofA{128, 128, 172, 162};
            const Block ofB{0, 128, 256, 128};
            const Operands operands{sharedBackend(), loadPart(a, ofA), loadPart(b, ofB)};
            const Reference reference(problemOf(onlyWithin(a, ofA), onlyWithin(b, ofB), tile, precision));
            EXPECT_TRUE(isSumOfValidProducts(operands.result({}), reference, 0.0)) << describe(reference.problem());
        }
    }
}

TEST_P(EveryBackend, MultipliesTilesThatTheMapGivesAStandInNorm)
{
    const SourcePtr tiny = sourceOf(Matrix(20, 20, 0x1p-600));
    const SourcePtr huge = sourceOf(Matrix(20, 20, 0x1p180));
    const NormMap standIn =
        backend().normMap(*tiny, TileSize::T32, Precision::Fp64, {}).with(sparseOf(Matrix(1, 1, 1e-150)));
    const Operands operands{sharedBackend(), backend().load(*tiny, standIn, TileSize::T32, Precision::Fp64, {}),
                            load({huge, huge, TileSize::T32, Precision::Fp64}).b};
    EXPECT_EQ(operands.result({}), Matrix(20, 20, 20 * 0x1p-420));
}

TEST_P(EveryBackend, TakesAProductAsTheNextOperand)
{
    const SourcePtr square = sparseSourceOf(withHoles(decaying(290, 290, 12.0, 58), 16, 0.3, 59));
    for (const Precision precision : {Precision::Fp32, Precision::Fp64}) {
        for (const TileSize tile : allTileSizes) {
            const Operands first = load({square, square, tile, precision});
            const ProductOptions options{.threshold = 0.5, .drop = 1.0};
            const std::shared_ptr<const DeviceMatrix> product = first.product(options).matrix;
            const SourcePtr entries = sourceOf(first.result(options));
            const auto expectProduct = [&](const Operands& next, const Reference& reference) {
                const double threshold = reference.thresholdFor(0.1);
                EXPECT_TRUE(isSumOfValidProducts(next.result({.threshold = threshold}), reference, threshold))
                    << describe(reference.problem());
            };
            expectProduct({sharedBackend(), product, first.b}, Reference({entries, square, tile, precision}));
            expectProduct({sharedBackend(), product, product}, Reference({entries, entries, tile, precision}));
        }
    }
}

TEST_P(EveryBackend, HandsOverASparseSourceThatKnowsItsTilesOfEverySize)
{
    const Matrix a = onlyWithin(decaying(650, 40, 1.0, 60), {250, 0, 20, 40});
    const Matrix b = onlyWithin(decaying(40, 650, 1.0, 61), {0, 600, 40, 50});
    for (const TileSize stored : allTileSizes) {
        DeviceResult product = load(problemOf(a, b, stored)).product({});
        const SourcePtr source =
            std::make_shared<const ResidentSource>("C", sharedBackend(), std::move(product), Precision::Fp32);
        EXPECT_TRUE(source->isSparse());
        for (const TileSize asked : allTileSizes) {
            EXPECT_EQ(entriesOf(*source, asked), sparseOf(readAll(*source)));
            EXPECT_EQ(entriesOf(*source, asked).count(), 20 * 50);
            EXPECT_TRUE(source->occupiedTiles(0, asked, Precision::Fp64).empty());
        }
    }
}

} // namespace
} // namespace spamm::test
