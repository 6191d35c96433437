#include "compute/cuda/transfer/patch_index.h"

#include <algorithm>
#include <limits>

namespace spamm::cuda {
namespace {

/// Takes the quarters of one patch from the front of a row of them. Returns a bit for each.
unsigned takeQuarters(std::span<const std::int32_t>& cols, Index patchCol)
{
    unsigned halves = 0;
    for (; !cols.empty() && cols.front() / 2 == patchCol; cols = cols.subspan(1)) {
        halves |= 1U << (cols.front() % 2);
    }
    return halves;
}

Index nextPatchIn(std::span<const std::int32_t> cols)
{
    return cols.empty() ? std::numeric_limits<Index>::max() : cols.front() / 2;
}

} // namespace

PatchIndex::PatchIndex(const SparseGrid<double>& blocks, TileSize block)
    : m_rows(ceilDiv(blocks.rows(), tilesPerPatchEdge(block)))
{
    for (Index row = 0; row < std::ssize(m_rows); ++row) {
        const auto first = static_cast<int>(m_patches.size());
        if (block == TileSize::T128) {
            for (const std::int32_t col : blocks.row(row).cols) {
                addPatch(row, col, 0xfU);
            }
        } else {
            std::span<const std::int32_t> upper = blocks.row(2 * row).cols;
            auto lower = 2 * row + 1 < blocks.rows() ? blocks.row(2 * row + 1).cols : std::span<const std::int32_t>();
            while (!upper.empty() || !lower.empty()) {
                const Index col = std::min(nextPatchIn(upper), nextPatchIn(lower));
                addPatch(row, col, takeQuarters(upper, col) | takeQuarters(lower, col) << 2U);
            }
        }
        m_rows[row] = {first, static_cast<int>(m_patches.size()) - first};
    }
}

Interval PatchIndex::slotsOf(const Interval& records) const
{
    return {m_firstSlots[records.first], m_firstSlots[records.end()] - m_firstSlots[records.first]};
}

std::vector<double> PatchIndex::takeNorms(const SparseGrid<double>& norms, TileSize tile)
{
    const Index side = tilesPerPatchEdge(tile);
    std::vector<double> laidOut(m_patches.size() * tilesPerPatch(tile));
    parallelFor(std::ssize(m_rows), [&](Index patchRow) {
        for (Index row = patchRow * side; row < std::min(norms.rows(), (patchRow + 1) * side); ++row) {
            const SparseLine<double> line = norms.row(row);
            Index record = m_rows[patchRow].first;
            for (Index at = 0; at < line.size(); ++at) {
                while (m_patches[record].col < line.cols[at] / side) {
                    ++record;
                }
                laidOut[(record * side + row % side) * side + line.cols[at] % side] = line.values[at];
                m_patches[record].largestNorm = std::max(m_patches[record].largestNorm, line.values[at]);
            }
        }
    });
    return laidOut;
}

void PatchIndex::addPatch(Index row, Index col, unsigned quarters)
{
    auto next = static_cast<int>(m_places.size());
    const PatchRecord& patch = m_patches.emplace_back(
        PatchRecord{static_cast<int>(row), static_cast<int>(col), 0.0, Quarters::taking(quarters, next)});
    m_firstSlots.push_back(next);
    for (int quarter = 0; quarter < 4; ++quarter) {
        if (patch.quarters.at(quarter / 2, quarter % 2) >= 0) {
            m_places.push_back({2 * patch.row + quarter / 2, 2 * patch.col + quarter % 2});
        }
    }
}

SparseGrid<double> normMapOf(const MatrixLayout& layout, std::span<const PatchRow> rows,
                             std::span<const PatchRecord> patches, std::span<const double> norms)
{
    const Index side = tilesPerPatchEdge(layout.tile);
    const Index tileRows = tilesAlong(layout.rows, layout.tile);
    const auto forEachStored = [&](Index row, const auto& visit) {
        const PatchRow own = rows[row / side];
        for (Index record = own.first; record < own.first + own.count; ++record) {
            for (Index col = 0; col < side; ++col) {
                if (const double norm = norms[(record * side + row % side) * side + col]; norm != 0.0) {
                    visit(patches[record].col * side + col, norm);
                }
            }
        }
    };
    std::vector<Index> lengths(tileRows);
    parallelFor(tileRows, [&](Index row) { forEachStored(row, [&](Index, double) { ++lengths[row]; }); });
    SparseGrid<double> map(lengths, tilesAlong(layout.cols, layout.tile));
    map.forEachRow([&](Index row) {
        Index next = 0;
        forEachStored(row, [&](Index col, double norm) {
            map.columnsOf(row)[next] = static_cast<std::int32_t>(col);
            map.valuesOf(row)[next++] = norm;
        });
    });
    return map;
}

} // namespace spamm::cuda
