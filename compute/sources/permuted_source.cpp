#include "compute/sources/permuted_source.h"

#include "compute/sources/generators/kernel_source.h"
#include "compute/sources/nonzero_rows.h"
#include "compute/sources/sparse_source.h"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace spamm {
namespace {

Index nonzerosInOccupiedTiles(const MatrixSource& source, TileSize tile, Precision precision)
{
    const Index edge = edgeOf(tile);
    std::atomic<Index> count = 0;
    parallelFor(tilesAlong(source.rows(), tile), [&](Index tileRow) {
        const Index rows = std::min(edge, source.rows() - tileRow * edge);
        std::vector<double> entries;
        for (const Interval& run : source.occupiedTiles(tileRow, tile, precision)) {
            const Index cols = std::min(source.cols(), run.end() * edge) - run.first * edge;
            entries.resize(rows * cols);
            source.read({tileRow * edge, run.first * edge, rows, cols}, entries.data(), cols);
            count += rows * cols - std::ranges::count(entries, 0.0);
        }
    });
    return count;
}

class PermutedView final : public MatrixSource {
public:
    PermutedView(SourcePtr source, Permutation permutation)
        : MatrixSource(source->name(), source->rows(), source->cols()),
          m_source(std::move(source)),
          m_permutation(std::move(permutation)),
          m_placeOf(inverseOf(m_permutation))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        const std::span<const Index> wanted = std::span(m_permutation).subspan(block.col, block.cols);
        const Plan plan = planFor(wanted);
        std::vector<double> fetched(plan.length);
        for (Index row = 0; row < block.rows; ++row) {
            double* next = fetched.data();
            for (const Stretch& stretch : plan.stretches) {
                m_source->read({m_permutation[block.row + row], stretch.first, 1, stretch.length}, next,
                               stretch.length);
                next += stretch.length;
            }
            std::ranges::transform(plan.places, out + row * stride, [&](Index place) { return fetched[place]; });
        }
    }

    /// Wherever an entry of one of the source's occupied tiles comes to lie.
    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override
    {
        const Index edge = edgeOf(tile);
        const Interval all{0, tilesAlong(cols(), tile)};
        std::vector<Interval> oldRuns;
        for (Index row = tileRow * edge; row < std::min(rows(), (tileRow + 1) * edge); ++row) {
            for (const Interval& run : m_source->occupiedTiles(m_permutation[row] / edge, tile, precision)) {
                if (run == all) {
                    return {all};
                }
                oldRuns.push_back(run);
            }
        }
        std::ranges::sort(oldRuns, {}, &Interval::first);
        std::vector<Index> tiles;
        for (Index col = 0; const Interval& run : oldRuns) {
            for (col = std::max(col, run.first * edge); col < std::min(cols(), run.end() * edge); ++col) {
                if (const Index moved = m_placeOf[col] / edge; tiles.empty() || tiles.back() != moved) {
                    tiles.push_back(moved);
                }
            }
        }
        std::ranges::sort(tiles);
        std::vector<Interval> runs;
        for (const Index moved : tiles) {
            addTile(runs, moved);
        }
        return runs;
    }

    Index entriesLeftOut(TileSize tile, Precision precision) const override
    {
        const Index leftOut = m_source->entriesLeftOut(tile, precision);
        return leftOut == 0 ? 0
                            : leftOut + nonzerosInOccupiedTiles(*m_source, tile, precision) -
                                  nonzerosInOccupiedTiles(*this, tile, precision);
    }

private:
    struct Stretch {
        Index first = 0;
        Index length = 0;
    };

    /// Which stretches of a row to fetch, end to end, and where each wanted column then lies.
    struct Plan {
        std::vector<Stretch> stretches;
        std::vector<Index> places;
        Index length = 0;
    };

    static Plan planFor(std::span<const Index> wanted)
    {
        // Reading through a gap this small costs less than another call.
        constexpr Index widestGap = 8;
        Permutation ascending = identityPermutation(std::ssize(wanted));
        std::ranges::sort(ascending, {}, [&](Index at) { return wanted[at]; });
        Plan plan{{}, std::vector<Index>(wanted.size())};
        Index end = 0;
        for (const Index at : ascending) {
            if (plan.stretches.empty() || wanted[at] > end + widestGap) {
                plan.stretches.push_back({wanted[at], 0});
                end = wanted[at];
            }
            const Index added = wanted[at] + 1 - end;
            end += added;
            plan.stretches.back().length += added;
            plan.length += added;
            plan.places[at] = plan.length - 1;
        }
        return plan;
    }

    SourcePtr m_source;
    Permutation m_permutation;
    Permutation m_placeOf;
};

} // namespace

Permutation identityPermutation(Index size)
{
    Permutation permutation(size);
    std::iota(permutation.begin(), permutation.end(), 0);
    return permutation;
}

Permutation inverseOf(const Permutation& permutation)
{
    Permutation inverse(permutation.size());
    for (Index place = 0; place < std::ssize(permutation); ++place) {
        inverse[permutation[place]] = place;
    }
    return inverse;
}

SparseGrid<double> permuted(const CsrView& entries, const Permutation& permutation, const Progress& progress)
{
    constexpr std::string_view name = "the matrix in another order";
    std::vector<Index> lengths(permutation.size());
    std::ranges::transform(permutation, lengths.begin(), [&](Index old) { return entries.lengthOf(old); });
    const Permutation placeOf = inverseOf(permutation);
    SparseGrid<double> moved = gridWithRoom(name, lengths, entries.cols);
    moved.forEachRow([&](Index row) {
        progress.throwIfStopped();
        const SparseRow old = entries.row(permutation[row]);
        std::ranges::transform(old.cols, moved.columnsOf(row).begin(),
                               [&](std::int32_t col) { return static_cast<std::int32_t>(placeOf[col]); });
        std::ranges::copy(old.values, moved.valuesOf(row).begin());
    });
    tidy(moved, name, progress);
    return moved;
}

SourcePtr permuted(const SourcePtr& source, const Permutation& permutation, const Progress& progress)
{
    if (std::ranges::is_sorted(permutation)) {
        return source;
    }
    if (const auto* kernel = dynamic_cast<const KernelSource*>(source.get())) {
        return kernel->inOrder(permutation);
    }
    if (source->isSparse() || source->gpu()) {
        const auto* sparse = dynamic_cast<const SparseSource*>(source.get());
        const SparseGrid<double> copy = sparse ? SparseGrid<double>() : source->nonzeros(0.0, progress);
        return std::make_shared<const SparseSource>(
            source->name(), permuted(sparse ? sparse->entries() : copy.view(), permutation, progress), progress);
    }
    return std::make_shared<const PermutedView>(source, permutation);
}

} // namespace spamm
