#include "tests/compute/backend/backend_fixture.h"

#include <cmath>
#include <limits>

namespace spamm::test {
namespace {

/// A lone entry in each tile keeps the reference quick.
Problem withNorms(const Matrix& a, const Matrix& b, Precision precision = Precision::Fp32)
{
    const auto spread = [](const Matrix& norms) {
        Matrix matrix(16 * norms.rows() - 15, 16 * norms.cols() - 15);
        for (Index at = 0; at < std::ssize(norms.cells()); ++at) {
            matrix(at / norms.cols() * 16, at % norms.cols() * 16) = norms.cells()[at];
        }
        return matrix;
    };
    return problemOf(spread(a), spread(b), TileSize::T16, precision);
}

TEST_P(EveryBackend, NamesItselfAndItsArithmetic)
{
    EXPECT_EQ(backend().kind(), GetParam().cuda ? BackendChoice::Cuda : BackendChoice::Cpu);
    EXPECT_NE(backend().name(), "");
    EXPECT_NE(backend().instruments().baselines().denseLibrary(), "");
    EXPECT_GT(backend().storage(TileSize::T32).room, 0);
    const std::string arithmetic = load(problemOf(Matrix(1, 1, 1.0), Matrix(1, 1, 1.0))).product({}).figures.arithmetic;
    EXPECT_NE(arithmetic, "");
    if (GetParam().highwayTarget != 0) {
        EXPECT_NE(arithmetic.find(GetParam().name.substr(3)), std::string::npos);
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
        for (const SourcePtr& source : {sourceOf(matrix), sparseSourceOf(matrix)}) {
            const NormMap map = backend().normMap(*source, TileSize::T32, precision, {});
            EXPECT_EQ(map.flushedEntries, flushed) << nameOf(precision);
            EXPECT_EQ(map.largestEntry, 1000.1) << nameOf(precision);
        }
    }
}

TEST_P(EveryBackend, NormsBelowTheLimitAreZero)
{
    Matrix matrix(1, 32);
    matrix(0, 0) = 0x1p-490;
    matrix(0, 16) = 0x1p-510;
    EXPECT_EQ(backend().normMap(*sourceOf(matrix), TileSize::T16, Precision::Fp64, {}).norms,
              sparseOf(Matrix(1, 2, {0x1p-490, 0.0})));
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
        EXPECT_EQ(load(problem).result({}), readAll(*generator));
    }
}

TEST_P(EveryBackend, GeneratorsThatUnderflowGiveTheMapsOfTheirEntries)
{
    const SourcePtr generator = generated("exp:rows=200,cols=1300,v=0.1,noise=0.3,signs=random");
    const SourcePtr entries = sourceOf(readAll(*generator));
    for (const Precision precision : entryPrecisions) {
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
    const auto banded = [](Matrix norms) {
        for (Index at = 0; at < std::ssize(norms.cells()); ++at) {
            norms.cells()[at] *= std::abs(at % norms.cols() - 10 * (at / norms.cols())) < 60 ? 1.0 : 0.0;
        }
        return norms;
    };
    const Matrix a = decaying(70, 27, 30.0, 3);
    const Matrix b = decaying(27, 267, 20.0, 4);
    for (const Problem& problem :
         {withNorms(a, b), withNorms(a, banded(b)), withNorms(withHoles(a, 1, 0.15, 5), withHoles(b, 1, 0.15, 6)),
          withNorms(withHoles(a, 1, 0.9, 7), withHoles(b, 1, 0.97, 8)),
          withNorms(withHoles(a, 1, 0.8, 9), withHoles(b, 1, 0.3, 10))}) {
        const Reference reference(problem);
        const auto counter = backend().instruments().workloadCounter(normMaps(problem));
        for (const double threshold : {0.0, reference.thresholdFor(0.6), reference.thresholdFor(0.02),
                                       reference.thresholdFor(0.001), infinity}) {
            SCOPED_TRACE(threshold);
            expectCounts(*counter, reference, threshold);
        }
    }
}

/// With so many rows, a GPU's warp takes hundreds of columns at once.
TEST_P(EveryBackend, CountsLongRowsWithGapsToTheBit)
{
    const Problem problem =
        withNorms(withHoles(decaying(4100, 3, 30.0, 3), 1, 0.8, 4), withHoles(decaying(3, 600, 20.0, 5), 1, 0.15, 6));
    const Reference reference(problem);
    expectCounts(*backend().instruments().workloadCounter(normMaps(problem)), reference, reference.thresholdFor(0.05));
}

TEST_P(EveryBackend, BoundsErrorsWhoseSquaresUnderflow)
{
    const Problem problem = withNorms(scaled(decaying(9, 11, 3.0, 9), 0x1p-400),
                                      scaled(decaying(11, 7, 3.0, 10), 0x1p-400), Precision::Fp64);
    const Reference reference(problem);
    expectCounts(*backend().instruments().workloadCounter(normMaps(problem)), reference, reference.thresholdFor(0.5));
}

TEST_P(EveryBackend, CountsFromManyThreadsAtOnce)
{
    const Problem problem = withNorms(decaying(40, 30, 9.0, 11), decaying(30, 90, 9.0, 12));
    const Reference reference(problem);
    const auto counter = backend().instruments().workloadCounter(normMaps(problem));
    const auto thresholdOf = [](Index task) { return std::ldexp(1.0, static_cast<int>(-task)); };
    std::vector<WorkloadMaps> counted(24);
    parallelFor(std::ssize(counted),
                [&](Index task) { counted[task] = counter->count(thresholdOf(task), CutMaps::Workload, {}); });
    for (Index task = 0; task < std::ssize(counted); ++task) {
        EXPECT_EQ(counted[task].workload, sparseOf(reference.workload(thresholdOf(task))));
        EXPECT_EQ(counted[task].errorBound, counter->count(thresholdOf(task), CutMaps::None, {}).errorBound);
    }
}

} // namespace
} // namespace spamm::test
