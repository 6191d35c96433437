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

enum class Side { A, B };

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
      m_packedA(patchTiles, m_edge * packedRowStride),
      m_packedB(patchTiles, m_edge * packedRowStride),
      m_pool(patchTiles * patchTiles * std::min(std::ssize(floors), a.norms.cols()), m_edge * m_edge),
      m_sums(std::ssize(floors), patchTiles * patchTiles),
      m_lines(2 * patchTiles * m_edge * chunkDepth * sizeof(Real) / cacheLineBytes + chunkDepth, this)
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
        pack(current);
        more = findChunk(current.first + chunkDepth / m_edge, next);
        multiply(current, linesOf(next));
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

/// Visits (side, tile row or column within the patch, step within the chunk, block of that side's matrix).
template <typename Real>
template <typename Visit>
void PatchSums<Real>::forEachTile(const Chunk& chunk, const Visit& visit) const
{
    const auto tile = [this](Index row, Index col) { return Block{row * m_edge, col * m_edge, m_edge, m_edge}; };
    for (Index i = 0; i < m_patch.rows; ++i) {
        forEachBit(chunk.ofA[i], [&](Index l) { visit(Side::A, i, l, tile(m_patch.row + i, chunk.first + l)); });
    }
    for (Index l = 0; l < chunkDepth / m_edge; ++l) {
        for (Index j = 0; j < m_patch.cols; ++j) {
            if ((chunk.ofB[j] >> l & 1U) != 0) {
                visit(Side::B, j, l, tile(chunk.first + l, m_patch.col + j));
            }
        }
    }
}

template <typename Real>
void PatchSums<Real>::pack(const Chunk& chunk)
{
    forEachTile(chunk, [this](Side side, Index line, Index l, const Block& tile) {
        if (side == Side::A) {
            m_kernels.packA(m_a.entries.view(tile, m_widened), m_a.packing, l, m_packedA.at(line, 0));
        } else {
            m_kernels.packB(m_b.entries.view(tile, m_widened), m_b.packing, l, m_packedB.at(line, 0));
        }
    });
}

template <typename Real>
Lookahead PatchSums<Real>::linesOf(const Chunk& chunk)
{
    const void** end = m_lines.data();
    forEachTile(chunk, [&](Side side, Index /*line*/, Index /*l*/, const Block& block) {
        const View<std::byte> tile = (side == Side::A ? m_a : m_b).entries.bytes(block);
        for (Index row = 0; row < tile.rows; ++row) {
            for (Index col = 0; col < tile.cols; col += cacheLineBytes) {
                *end++ = tile.first + row * tile.stride + col;
            }
        }
    });
    std::fill_n(end, chunkDepth, this);
    return {m_lines.data(), end};
}

template <typename Real>
void PatchSums<Real>::multiply(const Chunk& chunk, Lookahead lookahead)
{
    const FlushSubnormals flush(Flush::Results);
    for (Index j = 0; j < m_patch.cols; ++j) {
        m_runs.clear();
        for (Index i = 0; i < m_patch.rows; ++i) {
            addRuns(chunk, i, j);
        }
        m_kernels.addProducts(m_runs, m_packedB.at(j, 0), m_edge, lookahead);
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
