#include "compute/sources/sparse_source.h"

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

/// Finds the tiles that some columns fall into, through a bit for each tile.
class alignas(64) TileCollector {
public:
    explicit TileCollector(Index cols) : m_bits(ceilDiv(cols, Index{smallestEdge} * wordBits)) {}

    std::vector<std::int32_t> tilesOf(std::span<const std::int32_t> cols)
    {
        for (const std::uint32_t col : cols) {
            const std::uint32_t tile = col / smallestEdge;
            const std::uint64_t old = m_bits[tile / wordBits];
            if (old == 0) {
                m_wordsInUse.push_back(tile / wordBits);
            }
            m_bits[tile / wordBits] = old | std::uint64_t{1} << tile % wordBits;
        }
        std::ranges::sort(m_wordsInUse);
        m_tiles.clear();
        for (const std::uint32_t word : m_wordsInUse) {
            for (std::uint64_t bits = std::exchange(m_bits[word], 0); bits != 0; bits &= bits - 1) {
                m_tiles.push_back(static_cast<std::int32_t>(word * wordBits) + std::countr_zero(bits));
            }
        }
        m_wordsInUse.clear();
        return m_tiles;
    }

private:
    static constexpr std::uint32_t wordBits = 64;

    std::vector<std::uint64_t> m_bits;
    std::vector<std::uint32_t> m_wordsInUse;
    std::vector<std::int32_t> m_tiles;
};

std::vector<std::vector<std::int32_t>> occupiedIn(const SparseGrid<double>& entries, const Progress& progress)
{
    constexpr Index tileRowsPerTask = 8;
    std::vector<std::vector<std::int32_t>> occupied(ceilDiv(entries.rows(), smallestEdge));
    const Index tileRows = std::ssize(occupied);
    std::vector<TileCollector> collectors(threadCount(), TileCollector(entries.cols()));
    parallelFor(ceilDiv(tileRows, tileRowsPerTask), progress.silent(), {}, [&](Index task) {
        for (Index row = task * tileRowsPerTask; row < std::min(tileRows, (task + 1) * tileRowsPerTask); ++row) {
            const Index first = entries.starts()[row * smallestEdge];
            const Index end = entries.starts()[std::min(entries.rows(), (row + 1) * smallestEdge)];
            occupied[row] = collectors[threadIndex()].tilesOf(entries.columns().subspan(first, end - first));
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
