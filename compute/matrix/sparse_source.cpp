#include "compute/matrix/sparse_source.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>

namespace spamm {
namespace {

constexpr std::uint32_t smallestEdge = edgeOf(TileSize::T16);

EntryList listOf(std::span<const SparseEntry> entries)
{
    EntryList list;
    list.reserve(std::ssize(entries));
    for (const SparseEntry& entry : entries) {
        list.add(entry);
    }
    return list;
}

std::vector<std::vector<std::int32_t>> occupiedIn(const SparseGrid<double>& entries, const Progress& progress)
{
    constexpr Index tileRowsPerTask = 8;
    std::vector<std::vector<std::int32_t>> occupied(ceilDiv(entries.rows(), smallestEdge));
    const Index tileRows = std::ssize(occupied);
    // For each thread and tile column, the last tile row in which it was met.
    Grid<std::int32_t> lastSeen(threadCount(), ceilDiv(entries.cols(), smallestEdge), -1);
    parallelFor(ceilDiv(tileRows, tileRowsPerTask), progress.silent(), {}, [&](Index task) {
        const std::span<std::int32_t> seen = lastSeen.row(threadIndex());
        const hwy::Sorter sort;
        std::vector<std::int32_t> tiles;
        for (Index row = task * tileRowsPerTask; row < std::min(tileRows, (task + 1) * tileRowsPerTask); ++row) {
            const Index first = entries.starts()[row * smallestEdge];
            const Index end = entries.starts()[std::min(entries.rows(), (row + 1) * smallestEdge)];
            tiles.clear();
            for (const std::uint32_t col : entries.columns().subspan(first, end - first)) {
                if (seen[col / smallestEdge] != row) {
                    seen[col / smallestEdge] = static_cast<std::int32_t>(row);
                    tiles.push_back(static_cast<std::int32_t>(col / smallestEdge));
                }
            }
            sort(tiles.data(), tiles.size(), hwy::SortAscending());
            occupied[row] = tiles;
        }
    });
    return occupied;
}

/// The place of the first column that is not before `col`. Without branches, which a search mispredicts half the time.
Index placeOf(std::span<const std::int32_t> cols, Index col)
{
    Index first = 0;
    for (Index count = std::ssize(cols); count > 1; count -= count / 2) {
        first += cols[first + count / 2 - 1] < col ? count / 2 : 0;
    }
    return first + (!cols.empty() && cols[first] < col ? 1 : 0);
}

} // namespace

SparseSource::SparseSource(std::string name, SparseGrid<double> entries, const Progress& progress)
    : MatrixSource(std::move(name), entries.rows(), entries.cols()),
      m_entries(std::move(entries)),
      m_occupied(occupiedIn(m_entries, progress))
{
}

SparseSource::SparseSource(const std::string& name, Index rows, Index cols, std::span<const SparseEntry> entries,
                           Symmetry symmetry, const Progress& progress)
    : SparseSource(name, compressed(name, rows, cols, listOf(entries), symmetry, progress), progress)
{
}

void SparseSource::read(const Block& block, double* out, Index stride) const
{
    const Index end = block.col + block.cols;
    for (Index r = 0; r < block.rows; ++r) {
        double* line = out + r * stride;
        std::fill_n(line, block.cols, 0.0);
        const SparseRow row = m_entries.row(block.row + r);
        for (Index at = placeOf(row.cols, block.col); at < row.size() && row.cols[at] < end; ++at) {
            line[row.cols[at] - block.col] = row.values[at];
        }
    }
}

std::vector<Interval> SparseSource::occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const
{
    const Index factor = edgeOf(tile) / smallestEdge;
    const int shift = std::countr_zero(static_cast<std::uint32_t>(factor));
    std::vector<std::int32_t> smallest;
    for (Index row = tileRow * factor; row < std::min(std::ssize(m_occupied), (tileRow + 1) * factor); ++row) {
        const auto added = smallest.insert(smallest.end(), m_occupied[row].begin(), m_occupied[row].end());
        std::ranges::inplace_merge(smallest, added);
    }
    std::vector<Interval> runs;
    for (const std::int32_t col : smallest) {
        addTile(runs, col >> shift);
    }
    return runs;
}

} // namespace spamm
