#include "tests/compute/backend/backend_fixture.h"

#include <cmath>
#include <limits>

namespace spamm::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

TEST_P(EveryBackend, NamesItselfAndItsArithmetic)
{
    EXPECT_EQ(backend().kind(), GetParam().cuda ? BackendChoice::Cuda : BackendChoice::Cpu);
    EXPECT_NE(backend().name(), "");
    const auto multiplier = load(problemOf(Matrix(1, 1, 1.0), Matrix(1, 1, 1.0)));
    EXPECT_NE(multiplier->denseLibrary(), "");
    EXPECT_NE(multiplier->arithmetic(), "");
    if (GetParam().highwayTarget != 0) {
        EXPECT_NE(multiplier->arithmetic().find(GetParam().name.substr(3)), std::string::npos);
    }
}

TEST_P(EveryBackend, RoundsOnceToNearestEvenAcrossTheWholeRange)
{
    // Ties of each format, the doubles just above them, which rounding through fp32 would turn into ties, and the
    // edges of overflow and of the subnormal numbers. Each stands alone in a tile, whose norm then shows it.
    std::vector<double> values{65519.99, 65520.0, 0x1.fefp127, 0x1.ffp127, 0x1.fffffefp127, 0x1.ffffffp127, 1e55};
    for (const int digits : {8, 11, 24}) {
        for (const double odd : {1.0, 3.0}) {
            values.push_back(1.0 + std::ldexp(odd, -digits));
            values.push_back(-std::nextafter(values.back(), infinity));
        }
    }
    for (const int smallest : {-24, -133, -149}) {
        for (const double multiple : {0.25, 0.5, 0.5000001, 1.0, 1.5, 2.5, 77.3}) {
            values.push_back(std::ldexp(multiple, smallest));
        }
    }
    Matrix matrix(1, 16 * std::ssize(values));
    for (Index at = 0; at < std::ssize(values); ++at) {
        matrix(0, 16 * at + at % 16) = values[at];
    }
    for (const Precision precision : {Precision::Fp32, Precision::Tf32, Precision::Fp16, Precision::Bf16}) {
        const NormMap map = backend().normMap(*sourceOf(matrix), TileSize::T16, precision, {});
        for (Index at = 0; at < std::ssize(values); ++at) {
            EXPECT_EQ(map.norms(0, at), std::abs(roundedTo(precision, values[at])))
                << nameOf(precision) << ' ' << std::hexfloat << values[at];
        }
    }
}

TEST_P(EveryBackend, FindsTheLargestEntryAndCountsTheFlushedOnes)
{
    Matrix matrix(70, 300);
    matrix(0, 0) = 1e-9;
    matrix(69, 299) = -1e-9;
    matrix(33, 17) = 1e-42;
    matrix(34, 257) = 1e-60;
    matrix(68, 140) = -1000.1;
    const std::initializer_list<std::pair<Precision, Index>> expectations{
        {Precision::Fp64, 0}, {Precision::Fp32, 1}, {Precision::Tf32, 1}, {Precision::Bf16, 2}, {Precision::Fp16, 4}};
    for (const auto& [precision, flushed] : expectations) {
        const NormMap map = backend().normMap(*sourceOf(matrix), TileSize::T32, precision, {});
        EXPECT_EQ(map.flushedEntries, flushed) << nameOf(precision);
        EXPECT_EQ(map.largestEntry, 1000.1) << nameOf(precision);
    }
}

TEST_P(EveryBackend, NormsBelowTheLimitAreZero)
{
    Matrix matrix(1, 32);
    matrix(0, 0) = 0x1p-490;
    matrix(0, 16) = 0x1p-510;
    EXPECT_EQ(backend().normMap(*sourceOf(matrix), TileSize::T16, Precision::Fp64, {}).norms,
              Matrix(1, 2, {0x1p-490, 0.0}));
}

TEST_P(EveryBackend, GeneratorsGiveTheEntriesThatTheyHandOut)
{
    Matrix identity(150, 150);
    for (Index at = 0; at < identity.rows(); ++at) {
        identity(at, at) = 1.0;
    }
    for (const char* spec : {"exp:rows=170,cols=150,v=0.8,noise=0.5,signs=random,seed=7", "alg:rows=33,cols=150",
                             "alg:n=150,noise=1,seed=3", "ones:n=150,signs=random"}) {
        SCOPED_TRACE(spec);
        const SourcePtr generator = generated(spec);
        const Problem problem{generator, sourceOf(identity), TileSize::T32, Precision::Fp64};
        const auto multiplier = load(problem);
        multiplier->multiply(0.0, {}, {});
        EXPECT_EQ(resultOf(*multiplier, problem.shape()), readAll(*generator));
    }
}

TEST_P(EveryBackend, GeneratorsThatUnderflowGiveTheMapsOfTheirEntries)
{
    const SourcePtr generator = generated("exp:rows=200,cols=1300,v=0.1,noise=0.3,signs=random");
    const SourcePtr entries = sourceOf(readAll(*generator));
    for (const Precision precision : allPrecisions) {
        SCOPED_TRACE(nameOf(precision));
        const NormMap map = backend().normMap(*generator, TileSize::T16, precision, {});
        const NormMap expected = backend().normMap(*entries, TileSize::T16, precision, {});
        EXPECT_EQ(map.norms, expected.norms);
        EXPECT_EQ(map.flushedEntries, expected.flushedEntries);
        EXPECT_EQ(map.largestEntry, expected.largestEntry);
    }
}

TEST_P(EveryBackend, CountsLargeMapsToTheBit)
{
    // A lone entry in each tile keeps the reference quick.
    const auto spread = [](const Matrix& norms) {
        Matrix matrix(16 * norms.rows() - 15, 16 * norms.cols() - 15);
        for (Index at = 0; at < std::ssize(norms.cells()); ++at) {
            matrix(at / norms.cols() * 16, at % norms.cols() * 16) = at % 7 == 0 ? 0.0 : norms.cells()[at];
        }
        return matrix;
    };
    const Problem problem =
        problemOf(spread(decaying(70, 19, 30.0, 3)), spread(decaying(19, 267, 20.0, 4)), TileSize::T16);
    const Reference reference(problem);
    const auto counter = backend().workloadCounter(normMaps(problem));
    for (const double threshold : {0.0, reference.thresholdFor(0.6), reference.thresholdFor(0.02), infinity}) {
        const WorkloadMaps maps = counter->count(threshold, {});
        EXPECT_EQ(maps.workload, reference.workload(threshold)) << threshold;
        EXPECT_EQ(maps.bounds, reference.bounds(threshold)) << threshold;
    }
}

} // namespace
} // namespace spamm::test
