#include "compute/sources/sparse_source.h"
#include "tests/compute/sources/occupancy.h"
#include "tests/support/matrices.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace spamm::test {
namespace {

class SparseSourceSeed : public testing::TestWithParam<int> {
protected:
    std::int32_t below(Index limit) { return static_cast<std::int32_t>(m_random() % limit); }

private:
    std::mt19937 m_random{static_cast<unsigned>(GetParam())};
};

TEST_P(SparseSourceSeed, AgreesWithADenseArrayOnEveryBlock)
{
    Grid<double> dense(1 + below(600), 1 + below(600));
    std::vector<SparseEntry> entries(below(60));
    for (SparseEntry& entry : entries) {
        entry = {below(dense.rows()), below(dense.cols()), below(5) - 2.25};
        dense(entry.row, entry.col) += entry.value;
    }
    const SparseSource sparse("sparse", dense.rows(), dense.cols(), entries);

    for (int trial = 0; trial < 50; ++trial) {
        Block block{below(dense.rows()), below(dense.cols())};
        block.rows = 1 + below(dense.rows() - block.row);
        block.cols = 1 + below(dense.cols() - block.col);
        // A spare column shows that nothing beyond the block is written.
        constexpr double untouched = 99;
        Grid<double> expected(block.rows, block.cols + 1, untouched);
        Grid<double> actual = expected;
        for (Index row = 0; row < block.rows; ++row) {
            std::ranges::copy(dense.row(block.row + row).subspan(block.col, block.cols), expected.row(row).begin());
        }
        sparse.read(block, actual.cells().data(), actual.cols());
        EXPECT_TRUE(actual == expected);
    }
    for (const TileSize tile : allTileSizes) {
        const Occupancy found = occupancyOf(sparse, tile, Precision::Fp64);
        EXPECT_EQ(found.nonzerosOutside, 0);
        EXPECT_EQ(found.tilesWithoutSurvivors, 0);
    }
}

INSTANTIATE_TEST_SUITE_P(, SparseSourceSeed, testing::Range(0, 8));

TEST(SparseSource, SumsRepeatsInTheOrderGivenOnAnyNumberOfThreads)
{
    std::vector<SparseEntry> entries;
    Grid<double> sums(3, 2);
    for (std::int32_t index = 0; index < 5000; ++index) {
        const SparseEntry entry = entries.emplace_back(SparseEntry{index % 3, index % 2, 1.0 / (index + 1)});
        sums(entry.row, entry.col) += entry.value;
    }
    EXPECT_TRUE(readAll(SparseSource("sparse", 3, 2, entries)) == sums);
}

TEST(SparseSource, KeepsThePlaceOfEntriesThatCancel)
{
    const SparseSource sparse("sparse", 2, 2, std::vector<SparseEntry>{{0, 1, 3}, {1, 1, 1}, {0, 1, -3}});
    EXPECT_EQ(sparse.entries().count(), 2);
    EXPECT_EQ(sparse.countNonzeros(), 1);
    EXPECT_EQ(sparse.nonzeros(0.0, {}).row(0).size(), 0);
}

TEST(CompressedRows, TakeOverEntriesThatComeRowByRow)
{
    EntryList entries;
    for (const SparseEntry entry : {SparseEntry{0, 2, 1}, {0, 1, 2}, {2, 0, 3}}) {
        entries.add(entry);
    }
    EXPECT_EQ(bytesToCompress(entries, Symmetry::General), 0);
    EXPECT_EQ(bytesToCompress(entries, Symmetry::Symmetric), 6 * bytesPerStoredEntry);
    const double* given = entries.values.data();
    const SparseGrid<double> rows = compressed("rows", 3, 3, std::move(entries), Symmetry::General, {});
    EXPECT_EQ(rows.values().data(), given);
    EXPECT_TRUE(gridOf(rows) == Grid<double>(3, 3, {0, 2, 1, 0, 0, 0, 3, 0, 0}));
}

TEST(CompressedRows, LoseNothingOfAListWhosePagesAreGivenBack)
{
    const Matrix matrix = decaying(1500, 1501, 1.0, 1);
    EntryList entries;
    for (std::int32_t col = 0; col < matrix.cols(); ++col) {
        for (std::int32_t row = 0; row < matrix.rows(); ++row) {
            entries.add({row, col, matrix(row, col)});
        }
    }
    EXPECT_TRUE(gridOf(compressed("columns", 1500, 1501, std::move(entries), Symmetry::General, {})) == matrix);
}

} // namespace
} // namespace spamm::test
