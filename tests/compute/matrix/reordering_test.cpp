#include "compute/cpu/cpu_device.h"
#include "compute/io/open_source.h"
#include "compute/matrix/measuring/measurement.h"
#include "compute/matrix/ordering/reordering.h"
#include "compute/sources/sparse_source.h"
#include "tests/support/test_data.h"
#include "tests/support/tile_comparison.h"

#include <algorithm>
#include <random>

namespace spamm::test {
namespace {

Permutation shuffledOrder(Index size, std::uint64_t seed)
{
    Permutation order = identityPermutation(size);
    std::ranges::shuffle(order, std::mt19937_64(seed));
    return order;
}

SourcePtr shuffled(const SourcePtr& source)
{
    return permuted(source, shuffledOrder(source->rows(), 1), {});
}

std::shared_ptr<const Analysis> analysisOf(const Problem& problem)
{
    return std::make_shared<const Analysis>(makeCpuDevice(), problem, Progress());
}

Reordering reordered(const Problem& problem)
{
    Reordering reordering = reorder(analysisOf(problem), {});
    Permutation sorted = reordering.permutation;
    std::ranges::sort(sorted);
    EXPECT_EQ(sorted, identityPermutation(problem.a->rows()));
    return reordering;
}

double validRatio(const Analysis& analysis, const Cut& cut)
{
    return analysis.evaluate(cut, CutMaps::None, {}).summary.validRatio;
}

/// Chains of `length` nodes, each joined to the next by `link`, and then empty rows.
SourcePtr chains(Index size, std::int32_t nodes, std::int32_t length, double link)
{
    std::vector<SparseEntry> entries;
    for (std::int32_t node = 1; node < nodes; ++node) {
        entries.push_back({node, node - 1, node % length == 0 ? link : -1.0});
    }
    return std::make_shared<const SparseSource>("chains", size, size, entries, Symmetry::Symmetric);
}

TEST(Reordering, RecoversShuffledDecayAndReturnsTheProductInTheGivenOrder)
{
    const Problem hidden{shuffled(sourceOf(decaying(300, 300, 90.0, 4))),
                         shuffled(sourceOf(decaying(300, 300, 120.0, 5))), TileSize::T16, Precision::Fp64};
    const Cut cut = Cut::maxError(1e-3);
    const Reordering reordering = reordered(hidden);
    EXPECT_GT(validRatio(*analysisOf(hidden), cut), 0.9);
    EXPECT_LT(validRatio(*reordering.after, cut), 0.15);

    Measurement measurement(reordering.after, {});
    const SourcePtr product = measurement.multiply({.keepResult = true}, {}).result;
    EXPECT_TRUE(isSumOfValidProducts(readAll(*reordering.inGivenOrder(product)), Reference(hidden), 0.0));
}

TEST(Reordering, BringsTheWaterDensityBelowFiveAndAHalfPercentFromAnyOrder)
{
    const SourcePtr water = openSource(dataFile("resources/examples/water144-density.mtx.gz"), {}, {}).source;
    const Cut cut = Cut::maxError(1.13e-4);
    for (const SourcePtr& matrix : {water, shuffled(water)}) {
        EXPECT_LE(validRatio(*reordered({matrix, matrix}).after, cut), 0.055);
    }
}

TEST(Reordering, KeepsEachTileOfACubeOfWaterInOnePlace)
{
    // Divisions that ignore the edges of the tiles leave over three quarters.
    const SourcePtr cube = openSource("water:cells=3,matrix=overlap", {}, {}).source;
    const Cut cut = Cut::threshold(1e-6);
    EXPECT_LT(validRatio(*reordered({cube, cube}).after, cut), 0.67 * validRatio(*analysisOf({cube, cube}), cut));
}

TEST(Reordering, CopesWithEmptyRowsAndWithBlocksThatAreBarelyLinkedOrNotAtAll)
{
    const Cut cut = Cut::threshold(1e-3);
    for (const double link : {1.0, 1e-14, 0.0}) {
        const SourcePtr natural = chains(3000, 2400, 400, link);
        const SourcePtr hidden = shuffled(natural);
        EXPECT_LE(validRatio(*reordered({hidden, hidden}).after, cut),
                  1.5 * validRatio(*analysisOf({natural, natural}), cut))
            << "link " << link;
    }
}

TEST(Reordering, KeepsAnOrderThatItCannotBeat)
{
    for (const char* spec : {"exp:n=400,v=0.9", "ones:n=100", "exp:n=100,c=0", "ones:n=1"}) {
        const SourcePtr matrix = openSource(spec, {}, {}).source;
        EXPECT_FALSE(reordered({matrix, matrix}).changesOrder()) << spec;
    }
}

TEST(Reordering, DoesNotSpoilTheNaturalOrderOfNoisyDecay)
{
    for (const double rate : {3.0, 30.0}) {
        const Problem problem = problemOf(decaying(200, 200, rate, 6), decaying(200, 200, rate, 7), TileSize::T16);
        const auto given = analysisOf(problem);
        const auto after = reordered(problem).after;
        const Cut ratio = Cut::ratio(0.2);
        EXPECT_LE(after->evaluate(ratio, CutMaps::None, {}).summary.errorBound,
                  given->evaluate(ratio, CutMaps::None, {}).summary.errorBound);
        const Cut error = Cut::maxError(100.0);
        EXPECT_LE(validRatio(*after, error), validRatio(*given, error));
    }
}

TEST(Reordering, RecoversALongShuffledChainExactly)
{
    // The second is too long for the cache, and is renumbered first.
    for (const std::int32_t nodes : {20'000, 160'000}) {
        const SourcePtr hidden = shuffled(chains(nodes, nodes, nodes, 0.0));
        EXPECT_EQ(reordered({hidden, hidden}).after->maps().a->norms.count(), 3 * (nodes / 32) - 2);
    }
}

TEST(Reordering, FindsTheChainAroundAHub)
{
    constexpr std::int32_t size = 2000;
    for (const double spoke : {1e-6, 1e6}) {
        std::vector<SparseEntry> entries;
        for (std::int32_t node = 2; node < size; ++node) {
            entries.push_back({node, node - 1, 1.0});
            entries.push_back({node, 0, spoke});
        }
        const SourcePtr natural = std::make_shared<const SparseSource>("hub", size, size, entries, Symmetry::Symmetric);
        const SourcePtr hidden = shuffled(natural);
        EXPECT_LT(reordered({hidden, hidden}).after->maps().a->norms.count(),
                  3 * analysisOf({natural, natural})->maps().a->norms.count())
            << "spokes of " << spoke;
    }
}

TEST(Reordering, RefusesMatricesThatAreNotSquare)
{
    EXPECT_THROW(reordered(problemOf(Matrix(3, 3), Matrix(3, 4))), InputError);
}

} // namespace
} // namespace spamm::test
