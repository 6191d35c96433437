#include "compute/core/norm.h"
#include "compute/cpu/cpu_device.h"
#include "compute/matrix/analysis/max_error_search.h"
#include "tests/support/matrices.h"

#include <gtest/gtest.h>

#include <random>

namespace spamm::test {
namespace {

struct MapKind {
    const char* name;
    Shape tiles;
    double stored;      ///< The share of the cells.
    int distinct;       ///< How many values the norms take.
    double octaves;     ///< That they span, from 1e60 down.
    Index loneRow = -1; ///< A row of a whose norms are far above the others, which a sample of rows misses.
};

std::shared_ptr<const NormMap> randomMap(Index rows, Index cols, const MapKind& kind, Index loneRow)
{
    std::mt19937_64 random(rows + 3 * cols + loneRow);
    std::uniform_int_distribution<int> level(1, kind.distinct);
    std::bernoulli_distribution isStored(kind.stored);
    Matrix norms(rows, cols);
    for (Index at = 0; at < rows * cols; ++at) {
        const double norm =
            (at / cols == loneRow ? 1e60 : 1e59) * std::exp2(-kind.octaves * level(random) / kind.distinct);
        norms.cells()[at] = isStored(random) || at / cols == loneRow ? tileNormOf(norm * norm) : 0.0;
    }
    return std::make_shared<const NormMap>(NormMap{sparseOf(norms)});
}

class WatchedCounter final : public WorkloadCounter {
public:
    explicit WatchedCounter(const WorkloadCounter& counter) : m_counter(counter) {}

    WorkloadMaps count(double threshold, CutMaps wanted, const Progress& progress) const override
    {
        ++m_calls;
        return m_counter.count(threshold, wanted, progress);
    }

    int calls() const { return m_calls; }

private:
    const WorkloadCounter& m_counter;
    mutable int m_calls = 0;
};

class MaxErrorSearch : public testing::TestWithParam<MapKind> {
protected:
    double boundAt(double threshold) const { return counter->count(threshold, CutMaps::None, {}).errorBound; }

    /// By the definition: a product whose bound is within the maximum, while that of the next larger one is not.
    void expectExact(double maxError) const
    {
        const double found = thresholdForMaxError(maps, index, *counter, maxError, {});
        const Index larger = index.countValid(justAbove(found));
        EXPECT_GT(index.countValid(found), larger) << found << " is no product";
        EXPECT_LE(boundAt(found), maxError);
        if (larger > 0) {
            EXPECT_GT(boundAt(index.nthLargest(larger)), maxError);
        }
    }

    NormMaps maps{randomMap(GetParam().tiles.m, GetParam().tiles.k, GetParam(), GetParam().loneRow),
                  randomMap(GetParam().tiles.k, GetParam().tiles.n, GetParam(), -2)};
    ProductIndex index{maps, {}};
    std::unique_ptr<WorkloadCounter> counter = makeCpuDevice()->instruments().workloadCounter(maps);
};

TEST_P(MaxErrorSearch, IsExactEvenWithinOneRoundingOfABound)
{
    for (const double share : {0.0, 1e-4, 0.02, 0.3, 0.7, 0.999, 1.0}) {
        const auto rank = static_cast<Index>(share * static_cast<double>(index.positive() - 1)) + 1;
        const double bound = boundAt(index.nthLargest(rank));
        for (const double maxError : {bound, std::nextafter(bound, 0.0), 1.01 * bound}) {
            SCOPED_TRACE(testing::Message() << "rank " << rank << ", maximum " << maxError);
            expectExact(maxError);
        }
    }
    for (const double maxError : {0.0, 5e-324, index.smallest(), std::numeric_limits<double>::max()}) {
        expectExact(maxError);
    }
}

TEST_P(MaxErrorSearch, LeavesTheCounterAloneAwayFromABound)
{
    const WatchedCounter watched(*counter);
    thresholdForMaxError(maps, index, watched, 0.77 * boundAt(justAbove(index.nthLargest(index.positive() / 2))), {});
    EXPECT_EQ(watched.calls(), 0);
}

INSTANTIATE_TEST_SUITE_P(, MaxErrorSearch,
                         testing::Values(MapKind{"Dense", {90, 70, 80}, 1.0, 1'000'000, 30},
                                         MapKind{"Scattered", {900, 800, 2000}, 0.01, 1'000'000, 10},
                                         MapKind{"AllTied", {40, 40, 40}, 0.9, 1, 1},
                                         MapKind{"FewValues", {90, 70, 80}, 0.5, 4, 6},
                                         MapKind{"WholeRange", {60, 60, 60}, 0.8, 1'000'000, 690},
                                         MapKind{"LoneRow", {700, 300, 300}, 0.03, 1'000'000, 8, 333},
                                         MapKind{"OneRow", {1, 300, 500}, 0.7, 1'000'000, 20},
                                         MapKind{"Tiny", {3, 2, 2}, 1.0, 1'000'000, 3}),
                         [](const auto& row) { return std::string(row.param.name); });

TEST(MaxErrorSearchOfZeros, FindsNoThreshold)
{
    const auto zeros = std::make_shared<const NormMap>(NormMap{{2, 2}});
    const NormMaps maps{zeros, zeros};
    EXPECT_EQ(thresholdForMaxError(maps, ProductIndex(maps, {}), *makeCpuDevice()->instruments().workloadCounter(maps),
                                   1.0, {}),
              0.0);
}

} // namespace
} // namespace spamm::test
