#include "compute/cpu/patch_sums.h"

#include "compute/cpu/subnormals.h"

#include <algorithm>
#include <bit>

namespace spamm::cpu {
namespace {

template <typename Visit>
void forEachBit(std::uint32_t bits, const Visit& visit)
{
    for (; bits != 0; bits &= bits - 1) {
        visit(Index{std::countr_zero(bits)});
    }
}

} // namespace

template <typename Real>
PatchSums<Real>::PatchSums(const Operand<Real>& a, const Operand<Real>& b, std::span<const double> floors,
                           Index patchTiles)
    : m_a(a),
      m_b(b),
      m_floors(floors),
      m_patchTiles(patchTiles),
      m_edge(a.packing.edge),
      m_widened(m_edge, m_edge),
      m_packedA(patchTiles + 1, m_edge * packedRowStride),
      m_packedB(1, m_edge * packedRowStride),
      m_pool(patchTiles * patchTiles * std::min(std::ssize(floors), a.norms.cols()), m_edge * m_edge),
      m_sums(std::ssize(floors), patchTiles * patchTiles)
{
}

template <typename Real>
void PatchSums<Real>::compute(const Block& patch, const Progress& progress)
{
    m_patch = patch;
    m_sumsInUse = 0;
    std::ranges::fill(m_sums.cells(), nullptr);

    Chunk current;
    Chunk next;
    for (bool more = findChunk(0, current); more; std::swap(current, next)) {
        progress.throwIfStopped();
        more = findChunk(current.first + chunkDepth / m_edge, next);
        listLines(current, next);
        multiply(current);
    }
}

/// The first chunk from step `first` on that has any product. If there is none, the chunk is left without tiles.
template <typename Real>
bool PatchSums<Real>::findChunk(Index first, Chunk& chunk) const
{
    const Index steps = m_a.norms.cols();
    const double floor = m_floors.front();
    chunk.ofA.assign(m_patch.rows, 0);
    chunk.ofB.assign(m_patch.cols, 0);
    for (chunk.first = first; chunk.first < steps; chunk.first += chunkDepth / m_edge) {
        bool found = false;
        for (Index l = chunk.first; l < std::min(steps, chunk.first + chunkDepth / m_edge); ++l) {
            const std::span<const double> rowOfB = m_b.norms.row(l).subspan(m_patch.col, m_patch.cols);
            const double largestB = std::ranges::max(rowOfB);
            const std::uint32_t bit = 1U << (l - chunk.first);
            double largestA = 0.0;
            for (Index i = 0; i < m_patch.rows; ++i) {
                const double norm = m_a.norms(m_patch.row + i, l);
                chunk.ofA[i] |= norm * largestB >= floor ? bit : 0U;
                largestA = std::max(largestA, norm);
            }
            for (Index j = 0; j < m_patch.cols; ++j) {
                chunk.ofB[j] |= largestA * rowOfB[j] >= floor ? bit : 0U;
            }
            found = found || largestA * largestB >= floor;
        }
        if (found) {
            return true;
        }
    }
    return false;
}

template <typename Real>
Block PatchSums<Real>::tileOfA(const Chunk& chunk, Index i, Index step) const
{
    return {(m_patch.row + i) * m_edge, (chunk.first + step) * m_edge, m_edge, m_edge};
}

template <typename Real>
Block PatchSums<Real>::tileOfB(const Chunk& chunk, Index step, Index j) const
{
    return {(chunk.first + step) * m_edge, (m_patch.col + j) * m_edge, m_edge, m_edge};
}

template <typename Real>
void PatchSums<Real>::listLines(const Chunk& chunk, const Chunk& next)
{
    m_lines.clear();
    m_linesAfter.clear();
    const auto add = [this](const View<std::byte>& tile) {
        for (Index row = 0; row < tile.rows; row += LineColumn::rows) {
            for (Index col = 0; col < tile.cols; col += cacheLineBytes) {
                m_lines.push_back({std::bit_cast<std::uintptr_t>(tile.first + row * tile.stride + col),
                                   static_cast<std::uintptr_t>(tile.stride)});
            }
        }
    };
    const auto addColumnOfB = [&](const Chunk& of, Index j) {
        forEachBit(of.ofB[j], [&](Index step) { add(m_b.entries.bytes(tileOfB(of, step, j))); });
    };
    for (Index j = 1; j < m_patch.cols; ++j) {
        m_linesAfter.push_back(std::ssize(m_lines));
        addColumnOfB(chunk, j);
    }
    m_linesAfter.push_back(std::ssize(m_lines));
    for (Index i = 0; i < m_patch.rows; ++i) {
        forEachBit(next.ofA[i], [&](Index step) { add(m_a.entries.bytes(tileOfA(next, i, step))); });
    }
    addColumnOfB(next, 0);
    m_lines.insert(m_lines.end(), chunkDepth, {std::bit_cast<std::uintptr_t>(this), 0});
}

template <typename Real>
void PatchSums<Real>::multiply(const Chunk& chunk)
{
    for (Index i = 0; i < m_patch.rows; ++i) {
        forEachBit(chunk.ofA[i], [&](Index step) {
            m_kernels.packA(m_a.entries.view(tileOfA(chunk, i, step), m_widened), m_a.packing, step,
                            m_packedA.at(i, 0));
        });
    }
    Lookahead lookahead{m_lines.data(), &m_lines[m_lines.size() - chunkDepth]};
    for (Index j = 0; j < m_patch.cols; ++j) {
        forEachBit(chunk.ofB[j], [&](Index step) {
            m_kernels.packB(m_b.entries.view(tileOfB(chunk, step, j), m_widened), m_b.packing, step,
                            m_packedB.at(0, 0));
        });
        m_runs.clear();
        for (Index i = 0; i < m_patch.rows; ++i) {
            addRuns(chunk, i, j);
        }
        lookahead.next = std::max<const LineColumn*>(lookahead.next, &m_lines[m_linesAfter[j]]);
        const FlushSubnormals flush(Flush::Results);
        m_kernels.addProducts(m_runs, m_packedB.at(0, 0), m_edge, lookahead);
    }
}

template <typename Real>
void PatchSums<Real>::addRuns(const Chunk& chunk, Index i, Index j)
{
    forEachBit(chunk.ofA[i] & chunk.ofB[j], [&](Index step) {
        const Index l = chunk.first + step;
        const double product = m_a.norms(m_patch.row + i, l) * m_b.norms(l, m_patch.col + j);
        const Index band = std::ranges::upper_bound(m_floors, product) - m_floors.begin() - 1;
        if (band < 0) {
            return;
        }
        Real*& sum = m_sums(band, i * m_patchTiles + j);
        const bool startsSum = sum == nullptr;
        if (startsSum) {
            sum = m_pool.at(m_sumsInUse++, 0);
        }
        if (m_runs.empty() || m_runs.back().sum != sum) {
            m_runs.push_back({m_packedA.at(i, 0), sum, 0, startsSum});
        }
        m_runs.back().steps |= 1U << step;
    });
}

template class PatchSums<float>;
template class PatchSums<double>;

} // namespace spamm::cpu
