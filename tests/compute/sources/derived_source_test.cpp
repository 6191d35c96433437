#include "compute/sources/nonzero_rows.h"
#include "compute/sources/permuted_source.h"
#include "tests/compute/sources/occupancy.h"
#include "tests/support/matrices.h"

#include <gtest/gtest.h>

#include <atomic>
#include <random>

namespace spamm::test {
namespace {

/// Hands on a source, and counts the entries that are read from it.
class Watched final : public MatrixSource {
public:
    Watched(SourcePtr source, bool sparse)
        : MatrixSource("watched", source->rows(), source->cols()), m_source(std::move(source)), m_sparse(sparse)
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        m_read += block.rows * block.cols;
        m_source->read(block, out, stride);
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override
    {
        return m_source->occupiedTiles(tileRow, tile, precision);
    }

    bool isSparse() const override { return m_sparse; }
    Index entriesRead() const { return m_read; }

private:
    SourcePtr m_source;
    bool m_sparse;
    mutable std::atomic<Index> m_read = 0;
};

/// Shuffled within stretches of this length.
Permutation shuffledOrder(Index size, Index stretch)
{
    Permutation order = identityPermutation(size);
    std::mt19937_64 random(size);
    for (Index first = 0; first < size; first += stretch) {
        std::ranges::shuffle(std::span(order).subspan(first, std::min(stretch, size - first)), random);
    }
    return order;
}

std::vector<SourcePtr> sourcesOfEveryKind()
{
    const Matrix holed = withHoles(decaying(203, 203, 1.0, 3), 16, 0.6, 4);
    return {sourceOf(holed), sparseSourceOf(holed), std::make_shared<Watched>(sparseSourceOf(holed), true),
            generated("exp:n=203,v=1e-9,signs=random")};
}

TEST(NonzeroRows, AreThoseOfTheDenseArray)
{
    std::vector<SourcePtr> sources = sourcesOfEveryKind();
    sources.push_back(generated("alg:rows=19,cols=30000,noise=1"));
    for (const SourcePtr& source : sources) {
        std::vector<RowCells<double>> rows(source->rows());
        forEachNonzeroRow(*source, {}, {}, [&](Index row, const SparseRow& entries) {
            for (Index at = 0; at < entries.size(); ++at) {
                rows[row].add(entries.cols[at], entries.values[at]);
            }
        });
        EXPECT_TRUE(SparseGrid<double>(std::move(rows), source->cols()) == sparseOf(readAll(*source)))
            << source->name();
    }
}

TEST(NonzeroRows, ReadOnlyTheOccupiedTiles)
{
    const Watched band(generated("exp:n=100000,v=1e-200"), false);
    EXPECT_EQ(nonzerosInRows(band, {}, {})[777], 3);
    EXPECT_LE(band.entriesRead(), band.rows() * 3 * 16);
}

TEST(Permuted, MovesRowsAndColumnsAlikeInAnyBlock)
{
    const Permutation order = shuffledOrder(203, 203);
    for (const SourcePtr& source : sourcesOfEveryKind()) {
        const Matrix entries = readAll(*source);
        Matrix expected(150, 20);
        for (Index at = 0; at < std::ssize(expected.cells()); ++at) {
            expected.cells()[at] = entries(order[40 + at / 20], order[3 + at % 20]);
        }
        const SourcePtr moved = permuted(source, order, {});
        Matrix block(150, 20);
        moved->read({40, 3, 150, 20}, block.cells().data(), 20);
        EXPECT_TRUE(block == expected) << source->name();
        EXPECT_TRUE(readAll(*permuted(moved, inverseOf(order), {})) == entries) << source->name();
        EXPECT_EQ(moved->isSparse(), source->isSparse());
    }
}

TEST(Permuted, KnowsWhereTheTilesOfABandWent)
{
    const SourcePtr band = permuted(generated("exp:n=1000,v=0.1"), shuffledOrder(1000, 50), {});
    for (const TileSize tile : allTileSizes) {
        const Occupancy found = occupancyOf(*band, tile, Precision::Fp16);
        EXPECT_EQ(found.survivorsOutside, 0);
        EXPECT_GT(found.nonzerosOutside, 0);
        EXPECT_EQ(band->entriesLeftOut(tile, Precision::Fp16), found.nonzerosOutside);
    }
}

TEST(Permuted, CopiesASparseSourceForTheCostOfItsTiles)
{
    const auto band = std::make_shared<const Watched>(generated("exp:n=100000,v=1e-200"), true);
    const SourcePtr moved = permuted(band, shuffledOrder(band->rows(), band->rows()), {});
    const std::vector<Index> counts = nonzerosInRows(*moved, {}, {});
    EXPECT_EQ(std::reduce(counts.begin(), counts.end()), 3 * band->rows() - 2);
    EXPECT_LE(band->entriesRead(), 2 * band->rows() * 3 * 16);
}

} // namespace
} // namespace spamm::test
