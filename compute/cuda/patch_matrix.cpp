#include "compute/cuda/patch_matrix.h"

#include "compute/cuda/mixed/mixed_matrix.h"
#include "compute/cuda/transfer/patch_index.h"

#include <algorithm>

namespace spamm::cuda {
namespace {

/// A product's quarters on the host.
template <typename Real>
class QuarterSource final : public MatrixSource {
public:
    QuarterSource(const MatrixLayout& layout, SparseGrid<std::int32_t> slots, UnfilledVector<Real> entries)
        : MatrixSource("the product", layout.rows, layout.cols),
          m_slots(std::move(slots)),
          m_entries(std::move(entries))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        const Index endCol = block.col + block.cols;
        const Index firstQuarter = block.col / quarterEdge;
        SparseLine<std::int32_t> quarters;
        for (Index row = block.row; row < block.row + block.rows; ++row, out += stride) {
            if (row == block.row || row % quarterEdge == 0) {
                quarters =
                    m_slots.row(row / quarterEdge).within(firstQuarter, ceilDiv(endCol, quarterEdge) - firstQuarter);
            }
            std::fill_n(out, block.cols, 0.0);
            for (Index at = 0; at < quarters.size(); ++at) {
                const Index corner = Index{quarters.cols[at]} * quarterEdge;
                const Index first = std::max(corner, block.col);
                const Real* line =
                    &m_entries[(Index{quarters.values[at]} * quarterEdge + row % quarterEdge) * quarterEdge];
                std::copy_n(line + (first - corner), std::min(corner + quarterEdge, endCol) - first,
                            out + (first - block.col));
            }
        }
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const override
    {
        const Index edge = edgeOf(tile);
        std::vector<std::int32_t> quarters;
        for (Index row = tileRow * edge; row < std::min(rows(), (tileRow + 1) * edge); row += quarterEdge) {
            std::ranges::copy(m_slots.row(row / quarterEdge).cols, std::back_inserter(quarters));
        }
        std::ranges::sort(quarters);
        std::vector<Interval> runs;
        for (const Index quarter : quarters) {
            for (Index col = quarter * quarterEdge; col < std::min(cols(), (quarter + 1) * quarterEdge); col += edge) {
                if (runs.empty() || col / edge >= runs.back().end()) {
                    addTile(runs, col / edge);
                }
            }
        }
        return runs;
    }

    bool isSparse() const override { return true; }

private:
    SparseGrid<std::int32_t> m_slots; ///< Of the quarters.
    UnfilledVector<Real> m_entries;
};

SparseGrid<std::int32_t> slotsOf(const PatchMatrix& matrix, const Stream& stream)
{
    const std::vector<PatchRow> rows = stream.download(matrix.patchRows.data(), ceilDiv(matrix.shape.rows, patchEdge));
    const std::vector<PatchRecord> patches = stream.download(matrix.patches.data(), matrix.patchCount);
    std::vector<RowCells<std::int32_t>> slots(2 * rows.size());
    parallelFor(std::ssize(slots), [&](Index row) {
        for (const PatchRecord& patch : std::span(patches).subspan(rows[row / 2].first, rows[row / 2].count)) {
            for (const int half : {0, 1}) {
                if (const int slot = patch.quarters.at(static_cast<int>(row % 2), half); slot >= 0) {
                    slots[row].add(2 * Index{patch.col} + half, slot);
                }
            }
        }
    });
    return {std::move(slots), 2 * ceilDiv(matrix.shape.cols, patchEdge)};
}

template <typename Real>
SourcePtr downloaded(const PatchMatrix& matrix, const Progress& progress)
{
    constexpr Index entriesAtOnce = Index{1} << 24;
    requireRoom("the product", matrix.slots * matrix.slotBytes(), availableHostBytes(), "host");
    const Stream stream(matrix.device);
    UnfilledVector<Real> entries = unfilledVector<Real>(matrix.slots * quarterEntries);
    for (Index first = 0; first < std::ssize(entries); first += entriesAtOnce) {
        progress.report("Fetching the product", static_cast<double>(first) / static_cast<double>(entries.size()));
        stream.download(reinterpret_cast<const Real*>(matrix.entries.data()) + first,
                        std::span(entries).subspan(first, std::min(entriesAtOnce, std::ssize(entries) - first)));
    }
    return std::make_shared<const QuarterSource<Real>>(matrix.shape, slotsOf(matrix, stream), std::move(entries));
}

} // namespace

SparseGrid<double> PatchMatrix::fetchNorms() const
{
    const Stream stream(device);
    return normMapOf(shape, stream.download(patchRows.data(), ceilDiv(shape.rows, patchEdge)),
                     stream.download(patches.data(), patchCount),
                     stream.download(norms.data(), patchCount * tilesPerPatch(shape.tile)));
}

SourcePtr PatchMatrix::intoSource(const Progress& progress) &&
{
    if (inputBytes(shape.precision) != resultBytes(shape.precision)) {
        throw DeviceError("a matrix of 16-bit entries cannot be fetched from the GPU");
    }
    return shape.precision == Precision::Fp64 ? downloaded<double>(*this, progress)
                                              : downloaded<float>(*this, progress);
}

const PatchMatrix& onGpu(const DeviceMatrix& matrix)
{
    const mixed::MixedMatrix* tiles = mixed::asMixed(&matrix);
    return tiles ? tiles->unpacked() : dynamic_cast<const PatchMatrix&>(matrix);
}

} // namespace spamm::cuda
