#include "compute/cpu/product/patches.h"

#include "compute/cpu/measuring/product_counter.h"
#include "compute/sources/tile_pattern.h"

#include <cmath>

namespace spamm::cpu {

Lift liftOf(const TileMatrix& a, const TileMatrix& b, int limit)
{
    const int ceiling = a.layout().precision == Precision::Fp64 ? 440 : 124;
    const auto exponentAbove = [](double value) { return value > 0.0 ? std::ilogb(std::min(value, 0x1p999)) + 1 : 0; };
    const int topA = exponentAbove(a.largestEntry());
    const int topB = exponentAbove(b.largestEntry());
    const int topProduct = ceiling - exponentAbove(static_cast<double>(a.layout().cols));
    const int room = std::max(0, topProduct - topA - topB);
    const int ofA = std::clamp(topProduct / 2 - topA, 0, std::min(room, limit));
    return {ofA, std::clamp(topProduct / 2 - topB, 0, std::min(room - ofA, limit))};
}

PatchPlan::PatchPlan(const SparseGrid<double>& a, const SparseGrid<double>& b, TileSize tile, double floor,
                     Index sumBytes, const Progress& progress)
    : m_tiles{a.rows(), a.cols(), b.cols()}, m_edge(edgeOf(tile)), m_floor(floor)
{
    // A larger patch packs each tile fewer times, but every thread needs several, and its sums need memory.
    constexpr Index mostSumBytes = Index{20} << 20;
    const Index enoughPatches = Index{8} * threadCount();
    Index edge = largestPatchEdge;
    while (edge > chunkDepth && edge * edge * sumBytes > mostSumBytes) {
        edge /= 2;
    }
    SparseGrid<double> rowsOfB;
    SparseGrid<std::int32_t> squares;
    for (; edge >= chunkDepth && squares.count() < enoughPatches; edge /= 2) {
        m_tilesEach = edge / m_edge;
        m_rowsOfA = pooled(a, m_tilesEach);
        rowsOfB = pooled(b, m_tilesEach);
        squares = ProductCounter(m_rowsOfA, rowsOfB).count(floor, CutMaps::Workload, progress.silent()).workload;
    }
    m_columnsOfB = transposed(rowsOfB);

    m_patches.reserve(squares.count());
    for (std::int32_t row = 0; row < squares.rows(); ++row) {
        const SparseLine<std::int32_t> line = squares.row(row);
        for (Index at = 0; at < line.size(); ++at) {
            m_patches.push_back({row, line.cols[at], line.values[at]});
        }
    }
    // Neighbours share tiles in the cache, but a long patch that came last would keep the other threads waiting.
    std::ranges::stable_sort(std::span(m_patches).last(std::min(count(), 8 * enoughPatches)), std::greater(),
                             &Patch::squares);
}

Block PatchPlan::operator[](Index number) const
{
    const Index row = m_patches[number].row * m_tilesEach;
    const Index col = m_patches[number].col * m_tilesEach;
    return {row, col, std::min(m_tilesEach, m_tiles.m - row), std::min(m_tilesEach, m_tiles.n - col)};
}

std::vector<Index> PatchPlan::chunksOf(Index number) const
{
    SparseLine<double> shorter = m_rowsOfA.row(m_patches[number].row);
    SparseLine<double> longer = m_columnsOfB.row(m_patches[number].col);
    if (shorter.size() > longer.size()) {
        std::swap(shorter, longer);
    }
    std::vector<Index> chunks;
    for (Index at = 0; at < shorter.size(); ++at) {
        const SparseLine<double> other = longer.within(shorter.cols[at], 1);
        if (other.size() > 0 && shorter.values[at] * other.values.front() >= m_floor) {
            const Index first = shorter.cols[at] * m_tilesEach;
            for (Index l = first; l < std::min(first + m_tilesEach, m_tiles.k); l += chunkDepth / m_edge) {
                chunks.push_back(l);
            }
        }
    }
    return chunks;
}

} // namespace spamm::cpu
