#include "compute/core/parallel.h"
#include "compute/cpu/cpu_device.h"
#include "compute/io/open_source.h"
#include "compute/matrix/measuring/measurement.h"
#include "compute/matrix/ordering/default_order.h"
#include "compute/matrix/ordering/reordering.h"
#include "compute/sources/nonzero_rows.h"
#include "compute/sources/sparse_source.h"
#include "tests/support/test_data.h"
#include "tests/support/tile_comparison.h"

#include <algorithm>
#include <atomic>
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

/// Each site of a cubic lattice has `orbitals` rows, which are linked to those of its six neighbours and to no others.
SourcePtr crystal(std::int32_t edge, std::int32_t orbitals, double scale = 1.0)
{
    const std::int32_t size = edge * edge * edge * orbitals;
    std::mt19937_64 random(size);
    std::uniform_real_distribution hopping(0.5, 1.0);
    std::vector<SparseEntry> entries;
    for (std::int32_t row = 0; row < size; ++row) {
        const std::int32_t site = row / orbitals;
        for (const std::int32_t step : {1, edge, edge * edge}) {
            for (std::int32_t orbital = 0; orbital < orbitals && site / step % edge > 0; ++orbital) {
                entries.push_back({row, (site - step) * orbitals + orbital, scale * hopping(random)});
            }
        }
    }
    return std::make_shared<const SparseSource>("crystal", size, size, entries, Symmetry::Symmetric);
}

SourcePtr generated(std::string_view spec)
{
    return openSource(spec, {}, {}).source;
}

/// A generator's entries, kept so that shuffling them is quick.
SourcePtr stored(std::string_view spec)
{
    const SourcePtr source = generated(spec);
    std::vector<RowCells<double>> rows(source->rows());
    forEachNonzeroRow(*source, {}, {}, [&](Index row, const SparseRow& entries) {
        rows[row] = {{entries.cols.begin(), entries.cols.end()}, {entries.values.begin(), entries.values.end()}};
    });
    return std::make_shared<const SparseSource>(source->name(), SparseGrid<double>(std::move(rows), source->cols()));
}

/// Moves runs of `length` rows as one, and only every `every`-th of those from row `first` on.
SourcePtr shuffledInRuns(const SourcePtr& source, Index length, Index first = 0, Index every = 1)
{
    const Permutation runs = shuffledOrder((source->rows() - first) / (length * every), 3);
    Permutation order = identityPermutation(source->rows());
    for (Index run = 0; run < std::ssize(runs); ++run) {
        for (Index row = first; row < first + length; ++row) {
            order[row + run * length * every] = row + runs[run] * length * every;
        }
    }
    return permuted(source, order, {});
}

bool looksScattered(const SourcePtr& source)
{
    return isScattered(*source, *source, {});
}

SourcePtr gathered(const SourcePtr& source)
{
    const Permutation order = gatheringOrder(*source, *source, {});
    Permutation sorted = order;
    std::ranges::sort(sorted);
    EXPECT_EQ(sorted, identityPermutation(source->rows()));
    return permuted(source, order, {});
}

double storedTiles(const SourcePtr& source)
{
    double count = 0.0;
    for (Index tileRow = 0; tileRow < tilesAlong(source->rows(), TileSize::T32); ++tileRow) {
        for (const Interval& run : source->occupiedTiles(tileRow, TileSize::T32, Precision::Fp64)) {
            count += static_cast<double>(run.count);
        }
    }
    return count;
}

class RowCounter final : public MatrixSource {
public:
    explicit RowCounter(SourcePtr source)
        : MatrixSource(source->name(), source->rows(), source->cols()), m_source(std::move(source))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        m_rowsRead += block.rows;
        m_source->read(block, out, stride);
    }

    Index rowsRead() const { return m_rowsRead; }

private:
    SourcePtr m_source;
    mutable std::atomic<Index> m_rowsRead = 0;
};

TEST(DefaultOrder, TellsOrderedMatricesFromTheirShuffledForms)
{
    const std::vector<std::pair<SourcePtr, Index>> withMolecules{{stored("water:cells=3"), 6},
                                                                 {stored("water:cells=16x1x1,matrix=overlap"), 6},
                                                                 {crystal(12, 4), 4},
                                                                 {crystal(20, 1), 1},
                                                                 {chains(5000, 5000, 5000, 0.0), 1},
                                                                 {generated("exp:n=5000,v=0.95,noise=0.9"), 1}};
    for (const auto& [ordered, molecule] : withMolecules) {
        SCOPED_TRACE(ordered->name());
        EXPECT_FALSE(looksScattered(ordered));
        EXPECT_TRUE(looksScattered(shuffled(ordered)));
        EXPECT_TRUE(looksScattered(shuffledInRuns(ordered, molecule)));
        EXPECT_TRUE(looksScattered(shuffledInRuns(ordered, 1, 0, 2)));
        EXPECT_TRUE(looksScattered(shuffledInRuns(ordered, 1, ordered->rows() / 2)));
    }
}

TEST(DefaultOrder, SeesThatMoleculesAreShuffledWhereEachFillsMostOfATile)
{
    const SourcePtr water = stored("water:cells=4,matrix=overlap");
    EXPECT_TRUE(looksScattered(shuffledInRuns(water, 24)));
}

TEST(DefaultOrder, FindsNothingToGatherWithoutDecayOrInFewTiles)
{
    for (const char* spec : {"ones:n=1000", "ones:n=1000,noise=1,signs=random", "alg:n=1000", "exp:n=1000,v=0",
                             "exp:n=1000,c=0", "exp:n=200", "ones:n=1"}) {
        EXPECT_FALSE(looksScattered(shuffled(generated(spec)))) << spec;
    }
}

TEST(DefaultOrder, LooksAtBothMatrices)
{
    const SourcePtr empty = chains(4096, 0, 1, 0.0);
    const SourcePtr hidden = shuffled(chains(4096, 4096, 4096, 0.0));
    for (const auto& [a, b] : {std::pair(empty, hidden), std::pair(hidden, empty)}) {
        EXPECT_TRUE(isScattered(*a, *b, {}));
        EXPECT_EQ(storedTiles(permuted(hidden, gatheringOrder(*a, *b, {}), {})), 3 * 128 - 2);
    }
}

TEST(DefaultOrder, ReadsFewRowsOfAnOrderedMatrix)
{
    const RowCounter fock(generated("water:cells=4"));
    const RowCounter overlap(generated("water:cells=4,matrix=overlap"));
    EXPECT_FALSE(isScattered(fock, overlap, {}));
    EXPECT_LT(fock.rowsRead() + overlap.rowsRead(), 100);
}

TEST(DefaultOrder, GathersShuffledWaterBetterThanItsSpatialOrderDoes)
{
    const SourcePtr cube = stored("water:cells=3,matrix=overlap");
    const SourcePtr found = gathered(shuffled(cube));
    const Cut cut = Cut::threshold(1e-6);
    EXPECT_LT(validRatio(*analysisOf({found, found}), cut), 0.67 * validRatio(*analysisOf({cube, cube}), cut));
    EXPECT_FALSE(looksScattered(found));
}

TEST(DefaultOrder, KeepsTheRowsOfAnAtomTogetherThoughNoEntryLinksThem)
{
    // Cubes of eight sites would each touch six others, but for those at the faces.
    constexpr double inCubes = 7 * 216 - 6 * 36;
    for (const double scale : {1.0, 1e-200, 1e200}) {
        EXPECT_LT(storedTiles(gathered(shuffled(crystal(12, 4, scale)))), 2.0 * inCubes) << scale;
    }
}

TEST(DefaultOrder, GathersALatticeThatIsTooLargeForTheCache)
{
    const SourcePtr lattice = crystal(52, 1);
    EXPECT_LT(storedTiles(gathered(shuffled(lattice))), 2.0 * storedTiles(lattice));
}

TEST(DefaultOrder, IsTheSameOnAnyNumberOfThreads)
{
    const SourcePtr hidden = shuffled(stored("water:cells=2"));
    const Permutation onAll = gatheringOrder(*hidden, *hidden, {});
    const int limit = threadLimit();
    setThreadLimit(1);
    EXPECT_EQ(gatheringOrder(*hidden, *hidden, {}), onAll);
    setThreadLimit(limit);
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

TEST(Reordering, SparesACubeTheOrderThatSuitsOnlyWhatIsThin)
{
    const SourcePtr cube = shuffled(crystal(12, 4));
    EXPECT_EQ(ordersToTry({cube, cube}, {}).size(), 1);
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
