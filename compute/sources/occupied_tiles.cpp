#include "compute/sources/occupied_tiles.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace spamm {
namespace {

constexpr std::uint32_t smallestEdge = edgeOf(TileSize::T16);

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

} // namespace

OccupiedTiles::OccupiedTiles(const CsrView& pattern, const Progress& progress)
    : m_cols(pattern.cols), m_blockEdge(smallestEdge), m_occupied(ceilDiv(pattern.rows(), smallestEdge))
{
    constexpr Index tileRowsPerTask = 8;
    const Index tileRows = std::ssize(m_occupied);
    std::vector<TileCollector> collectors(threadCount(), TileCollector(pattern.cols));
    parallelFor(ceilDiv(tileRows, tileRowsPerTask), progress.silent(), {}, [&](Index task) {
        for (Index row = task * tileRowsPerTask; row < std::min(tileRows, (task + 1) * tileRowsPerTask); ++row) {
            const Index first = pattern.starts[row * smallestEdge];
            const Index end = pattern.starts[std::min(pattern.rows(), (row + 1) * smallestEdge)];
            m_occupied[row] = collectors[threadIndex()].tilesOf(pattern.columns.subspan(first, end - first));
        }
    });
}

OccupiedTiles::OccupiedTiles(const Grid<std::uint8_t>& isOccupied, TileSize block, Index cols)
    : m_cols(cols), m_blockEdge(edgeOf(block)), m_occupied(isOccupied.rows())
{
    for (Index row = 0; row < isOccupied.rows(); ++row) {
        for (std::int32_t col = 0; col < isOccupied.cols(); ++col) {
            if (isOccupied(row, col) != 0) {
                m_occupied[row].push_back(col);
            }
        }
    }
}

std::vector<Interval> OccupiedTiles::inRow(Index tileRow, TileSize tile) const
{
    const Index edge = edgeOf(tile);
    const Index endRow = std::min(std::ssize(m_occupied), ceilDiv((tileRow + 1) * edge, m_blockEdge));
    std::vector<std::int32_t> blocks;
    for (Index row = tileRow * edge / m_blockEdge; row < endRow; ++row) {
        const auto added = blocks.insert(blocks.end(), m_occupied[row].begin(), m_occupied[row].end());
        std::ranges::inplace_merge(blocks, added);
    }
    const int shift = std::countr_zero(static_cast<std::uint32_t>(edge));
    std::vector<Interval> runs;
    for (const std::int32_t block : blocks) {
        const Index last = (std::min((block + 1) * m_blockEdge, m_cols) - 1) >> shift;
        for (Index col = (block * m_blockEdge) >> shift; col <= last; ++col) {
            addTile(runs, col);
        }
    }
    return runs;
}

} // namespace spamm
