#include "compute/device/resident_source.h"
#include "tests/compute/backend/backend_fixture.h"

#include <algorithm>
#include <cmath>

namespace spamm::test {
namespace {

TEST_P(EveryBackend, AgreesInEveryPrecisionAndTileSize)
{
    for (const Precision precision : entryPrecisions) {
        for (const TileSize tile : allTileSizes) {
            expectAgreement(raggedProblem(tile, precision), {0.3});
        }
    }
}

TEST_P(EveryBackend, AgreesOnTinyAndThinShapes)
{
    for (const auto [m, k, n] : {Shape{1, 1, 1}, Shape{1, 70, 1}, Shape{33, 1, 17}, Shape{2, 17, 129}}) {
        const Problem matrices = problemOf(decaying(m, k, 2.0, 5), decaying(k, n, 2.0, 6));
        for (const Precision precision : entryPrecisions) {
            for (const TileSize tile : {TileSize::T16, TileSize::T128}) {
                expectAgreement({matrices.a, matrices.b, tile, precision}, {0.7});
            }
        }
    }
}

TEST_P(EveryBackend, AgreesOnPatchesWithFullPartialAndEmptyMasks)
{
    // Patches on the diagonal are full, those beside it partial, and the far corners have no product at all.
    const Problem matrices = problemOf(decaying(384, 384, 12.0, 7), decaying(384, 512, 12.0, 8));
    for (const Precision precision : entryPrecisions) {
        expectAgreement({matrices.a, matrices.b, TileSize::T32, precision}, {0.2});
    }
}

TEST_P(EveryBackend, AgreesOnScatteredMasks)
{
    // Without decay, which products are valid is left to chance.
    const Problem matrices = problemOf(decaying(128, 320, 0.0, 9), decaying(320, 128, 0.0, 10));
    for (const Precision precision : entryPrecisions) {
        expectAgreement({matrices.a, matrices.b, TileSize::T16, precision}, {1.0, 0.5, 0.01});
    }
}

TEST_P(EveryBackend, AgreesOnAWideResult)
{
    expectAgreement(problemOf(decaying(530, 18, 4.0, 11), decaying(18, 4200, 4.0, 12)), {0.3});
}

TEST_P(EveryBackend, AgreesOnALongInnerDimension)
{
    const Problem matrices = problemOf(decaying(18, 8300, 1.0, 13), decaying(8300, 20, 1.0, 14));
    for (const Precision precision : entryPrecisions) {
        expectAgreement({matrices.a, matrices.b, TileSize::T16, precision}, {0.6});
    }
    expectAgreement({matrices.a, matrices.b, TileSize::T128, Precision::Fp16}, {1.0});
}

TEST_P(EveryBackend, KeepsEveryProductThatTies)
{
    for (const char* spec : {"ones:n=96", "alg:n=160"}) {
        const SourcePtr matrix = generated(spec);
        expectAgreement({matrix, matrix, TileSize::T32, Precision::Fp32}, {0.15});
        expectAgreement({matrix, matrix, TileSize::T16, Precision::Fp16}, {0.15});
    }
}

TEST_P(EveryBackend, AgreesOnZeroMatrices)
{
    expectAgreement(problemOf(Matrix(40, 50), decaying(50, 60, 1.0, 15)), {0.5});
    expectAgreement(problemOf(Matrix(40, 50), Matrix(50, 60), TileSize::T16, Precision::Fp16), {1.0});
}

TEST_P(EveryBackend, MultipliesTinyByHuge)
{
    const Matrix a = decaying(70, 90, 9.0, 16);
    const Matrix b = decaying(90, 50, 6.0, 17);
    for (const Precision precision : {Precision::Fp32, Precision::Bf16, Precision::Tf32}) {
        expectAgreement(problemOf(scaled(a, 0x1p-90), scaled(b, 0x1p90), TileSize::T32, precision), {0.5});
        expectAgreement(problemOf(scaled(a, 0x1p120), scaled(b, 0x1p-90), TileSize::T32, precision), {0.5});
    }
    expectAgreement(problemOf(scaled(a, 0x1p-450), scaled(b, 0x1p190), TileSize::T32, Precision::Fp64), {0.5});
}

TEST_P(EveryBackend, MultipliesSubnormalEntries)
{
    const Matrix a = decaying(70, 90, 3.0, 18);
    const Matrix b = decaying(90, 50, 3.0, 19);
    expectAgreement(problemOf(scaled(a, 0x1p-128), scaled(b, 0x1p100)), {0.8});
    // The CPU may read tiles of 16 in place, where it takes subnormal entries for zero.
    expectAgreement(problemOf(scaled(a, 0x1p-128), scaled(b, 0x1p100), TileSize::T16), {0.1});
    expectAgreement(problemOf(scaled(a, 0x1p-66), scaled(b, 0x1p-66), TileSize::T16), {0.1});
    expectAgreement(problemOf(scaled(a, 0x1p-14), b, TileSize::T32, Precision::Fp16), {0.8});
}

TEST_P(EveryBackend, MultipliesTinyByHugeWithinOneMatrix)
{
    Matrix a = decaying(40, 96, 1.0, 20);
    Matrix b = decaying(96, 40, 1.0, 21);
    for (Index k = 0; k < 96; ++k) {
        const double factor = std::ldexp(1.0, 80 * static_cast<int>(k / 32 - 1));
        for (Index other = 0; other < 40; ++other) {
            a(other, k) *= factor;
            b(k, other) /= factor;
        }
    }
    expectAgreement(problemOf(a, b), {1.0});
}

TEST_P(EveryBackend, KeepsResultsThatAreTooSmallToHaveANorm)
{
    const Problem problem = problemOf(Matrix(3, 4, 0x1p-400), Matrix(4, 5, 0x1p-400), TileSize::T32, Precision::Fp64);
    EXPECT_EQ(load(problem).result({}), Matrix(3, 5, 0x1p-798));
}

TEST_P(EveryBackend, GivesTheSameBitsInEveryRun)
{
    for (const Precision precision : entryPrecisions) {
        const Problem problem = raggedProblem(TileSize::T16, precision);
        const auto run = [&] {
            const Operands operands = load(problem);
            return std::pair(operands.result({.threshold = 0.5}), operands.skippingErrors(std::array{0.01, 0.5}));
        };
        EXPECT_EQ(run(), run()) << describe(problem);
    }
}

TEST_P(EveryBackend, MultipliesWithTheDenseLibrary)
{
    const SourcePtr square = sparseSourceOf(withHoles(decaying(270, 270, 4.0, 4), 64, 0.2, 5));
    for (const Precision precision : entryPrecisions) {
        for (const Problem& problem :
             {raggedProblem(TileSize::T32, precision), Problem{square, square, TileSize::T16, precision}}) {
            const Operands operands = load(problem);
            const std::unique_ptr<DenseProduct> dense =
                backend().instruments().baselines().dense(*operands.a, *operands.b, {});
            ASSERT_NE(dense, nullptr);
            dense->run({});
            EXPECT_GT(dense->run({}), 0.0);
            EXPECT_TRUE(isSumOfValidProducts(dense->result(), Reference(problem), 0.0)) << describe(problem);
        }
    }
}

TEST_P(EveryBackend, ReadsAnyBlockOfTheResult)
{
    DeviceResult product = load(raggedProblem(TileSize::T32, Precision::Fp32)).product({});
    const auto result =
        std::make_shared<const ResidentSource>("C", sharedBackend(), std::move(product), Precision::Fp32);
    const Matrix whole = readAll(*result);
    Matrix part(2, 3, -1.0);
    result->read({127, 131, 2, 2}, part.cells().data(), 3);
    EXPECT_EQ(part, Matrix(2, 3, {whole(127, 131), whole(127, 132), -1.0, whole(128, 131), whole(128, 132), -1.0}));
}

} // namespace
} // namespace spamm::test
