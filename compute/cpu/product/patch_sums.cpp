#include "compute/cpu/product/patch_sums.h"

#include "compute/cpu/bits.h"
#include "compute/cpu/subnormals.h"

#include <algorithm>

namespace spamm::cpu {

template <typename Real>
PatchSums<Real>::PatchSums(const Operand<Real>& a, const Operand<Real>& b, const Bands& bands, Index patchTiles)
    : m_a(a),
      m_b(b),
      m_floors(bands.floors),
      m_ceiling(bands.ceiling),
      m_patchTiles(patchTiles),
      m_edge(a.packing.edge),
      m_converted(1, m_edge * m_edge),
      m_packedA(patchTiles + 1, m_edge * packedRowStride),
      m_packedB(1, m_edge * packedRowStride),
      m_pool(patchTiles * patchTiles * std::min(std::ssize(m_floors), a.norms.cols()), m_edge * m_edge),
      m_sums(patchTiles * patchTiles, std::ssize(m_floors)),
      m_isBusy(patchTiles * patchTiles)
{
}

template <typename Real>
void PatchSums<Real>::compute(const Block& patch, std::span<const Index> chunks, bool upperTriangle,
                              const Progress& progress)
{
    for (const Index tile : m_busyTiles) {
        std::ranges::fill(m_sums.row(tile), nullptr);
        m_isBusy[tile] = false;
    }
    m_busyTiles.clear();
    m_sumsInUse = 0;
    m_patch = patch;
    m_upperTriangle = upperTriangle;

    Chunk* current = &m_chunks.front();
    Chunk* next = &m_chunks.back();
    for (bool more = takeChunk(chunks, *current); more; std::swap(current, next)) {
        progress.throwIfStopped();
        more = takeChunk(chunks, *next);
        listLines(*current, more ? next : nullptr);
        multiply(*current);
    }
}

/// Takes chunks off the list until one has a product.
template <typename Real>
bool PatchSums<Real>::takeChunk(std::span<const Index>& chunks, Chunk& chunk) const
{
    bool found = false;
    for (; !found && !chunks.empty(); chunks = chunks.subspan(1)) {
        found = findTiles({m_a.matrix, m_a.norms}, {m_b.matrix, m_b.norms}, m_floors.front(), m_patch, chunks.front(),
                          chunk);
    }
    return found;
}

template <typename Real>
void PatchSums<Real>::listLines(const Chunk& chunk, const Chunk* next)
{
    m_lines.clear();
    m_linesAfter.clear();
    const Index tileBytes = TileMatrix::tileBytes(m_a.matrix.layout());
    const auto add = [&](const Strip& strip) {
        forEachBit(strip.steps, [&](Index step) {
            for (Index offset = 0; offset < tileBytes; offset += Lookahead::linesEach * cacheLineBytes) {
                m_lines.push_back(strip.tiles[step] + offset);
            }
        });
    };
    for (Index j = 1; j < m_patch.cols; ++j) {
        m_linesAfter.push_back(std::ssize(m_lines));
        add(chunk.ofB[j]);
    }
    m_linesAfter.push_back(std::ssize(m_lines));
    if (next) {
        std::for_each_n(next->ofA.begin(), m_patch.rows, add);
        add(next->ofB.front());
    }
    m_lines.insert(m_lines.end(), chunkDepth, reinterpret_cast<const std::byte*>(m_packedB.at(0, 0)));
}

template <typename Real>
const Real* PatchSums<Real>::entriesOf(const Operand<Real>& operand, const std::byte* tile)
{
    Real* const scratch = m_converted.at(0, 0);
    if constexpr (std::is_same_v<Real, float>) {
        if (operand.matrix.layout().precision == Precision::Fp64) {
            const FlushSubnormals flush(Flush::Results);
            kernels().narrow(reinterpret_cast<const double*>(tile), m_edge * m_edge, operand.narrowing, scratch);
            return scratch;
        }
    }
    return operand.matrix.entries(tile, scratch);
}

/// The strip then has the copies.
template <typename Real>
void PatchSums<Real>::pack(const Operand<Real>& operand, decltype(TypedKernels<Real>::packA) packTile, Strip& strip,
                           Real* packed)
{
    if (operand.isInPlace) {
        return;
    }
    forEachBit(strip.steps, [&](Index step) {
        const Real* copy = packTile(entriesOf(operand, strip.tiles[step]), operand.packing, step, packed);
        strip.tiles[step] = reinterpret_cast<const std::byte*>(copy);
    });
}

template <typename Real>
void PatchSums<Real>::multiply(Chunk& chunk)
{
    for (Index i = 0; i < m_patch.rows; ++i) {
        pack(m_a, m_kernels.packA, chunk.ofA[i], m_packedA.at(i, 0));
    }
    Lookahead lookahead{m_lines.data(), &m_lines[m_lines.size() - chunkDepth]};
    for (Index j = 0; j < m_patch.cols; ++j) {
        if (chunk.ofB[j].steps == 0) {
            continue;
        }
        pack(m_b, m_kernels.packB, chunk.ofB[j], m_packedB.at(0, 0));
        listRuns(chunk, j);
        lookahead.next = std::max<const std::byte* const*>(lookahead.next, &m_lines[m_linesAfter[j]]);
        const FlushSubnormals flush(m_a.isInPlace ? Flush::ResultsAndInputs : Flush::Results);
        if (m_a.isInPlace) {
            m_kernels.addProductsInPlace(m_runs, chunk.ofB[j].tiles, lookahead);
        } else {
            m_kernels.addProducts(m_runs, chunk.ofB[j].tiles, m_edge, lookahead);
        }
    }
}

template <typename Real>
void PatchSums<Real>::listRuns(const Chunk& chunk, Index j)
{
    m_runs.clear();
    const Index rows =
        m_upperTriangle ? std::clamp<Index>(m_patch.col + j + 1 - m_patch.row, 0, m_patch.rows) : m_patch.rows;
    const std::uint32_t busyRows = kernels().findSteps(chunk.normsOfA, rows, chunk.normsOfB[j].data(),
                                                       chunk.ofB[j].steps, m_floors.front(), m_ceiling, m_stepsOfRows);
    forEachBit(busyRows, [&](Index i) {
        if (m_floors.size() == 1) {
            addRun(chunk, i, j, 0, static_cast<std::uint32_t>(m_stepsOfRows[i]));
            return;
        }
        forEachBit(m_stepsOfRows[i], [&](Index step) {
            const double product = chunk.normsOfA[step][i] * chunk.normsOfB[j][step];
            addRun(chunk, i, j, std::ranges::upper_bound(m_floors, product) - m_floors.begin() - 1, 1U << step);
        });
    });
}

template <typename Real>
void PatchSums<Real>::addRun(const Chunk& chunk, Index i, Index j, Index band, std::uint32_t steps)
{
    const Index tile = i * m_patchTiles + j;
    Real*& sum = m_sums(tile, band);
    const bool startsSum = sum == nullptr;
    if (startsSum) {
        sum = m_pool.at(m_sumsInUse++, 0);
        if (!m_isBusy[tile]) {
            m_isBusy[tile] = true;
            m_busyTiles.push_back(tile);
        }
    }
    if (m_runs.empty() || m_runs.back().sum != sum) {
        m_runs.push_back({&chunk.ofA[i].tiles, sum, 0, startsSum});
    }
    m_runs.back().steps |= steps;
}

template class PatchSums<float>;
template class PatchSums<double>;

} // namespace spamm::cpu
