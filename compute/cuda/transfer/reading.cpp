#include "compute/cuda/transfer/reading.h"

#include "compute/cuda/kernels/transfer/arrays.h"
#include "compute/sources/nonzero_rows.h"

#include <bit>

namespace spamm::cuda {
namespace {

void forEachPanel(const CsrView& grid, const Stream& stream, const Progress& progress,
                  const std::function<void(const CsrPanel&)>& visit)
{
    constexpr Index entriesInPanel = Index{1} << 25;
    for (CsrPanel panel; panel.rows().end() < grid.rows();) {
        progress.report("Fetching the result",
                        static_cast<double>(panel.rows().end()) / static_cast<double>(grid.rows()));
        panel.moveTo(grid, {panel.rows().end(), 1}, entriesInPanel, stream);
        visit(panel);
    }
}

} // namespace

void CsrPanel::moveTo(const CsrView& grid, const Interval& leastRows, Index entries, const Stream& stream)
{
    const Index first = grid.starts[leastRows.first];
    const Index lastWithin = std::ranges::upper_bound(grid.starts, first + entries) - grid.starts.begin() - 1;
    m_rows = {leastRows.first, std::max(lastWithin, leastRows.end()) - leastRows.first};
    m_entries = {first, grid.starts[m_rows.end()] - first};
    const Index room = std::max(m_entries.count, std::min(entries, grid.count()));
    m_columns.reserve(room);
    m_values.reserve(room);
    m_starts = stream.upload(grid.starts.subspan(m_rows.first, m_rows.count + 1));
}

GpuCsr CsrPanel::view() const
{
    return {.starts = m_starts.data() - m_rows.first,
            .columns = columns() - m_entries.first,
            .values = values() - m_entries.first};
}

void readBlockOf(const Readable& matrix, int gpu, const Block& block, double* out, Index stride)
{
    constexpr Index mostEntries = Index{1} << 19;
    if (block.rows == 0 || block.cols == 0) {
        return;
    }
    const CurrentGpuKept kept;
    const Stream stream(gpu);
    const Index height = std::clamp<Index>(mostEntries / block.cols, 1, block.rows);
    // In few sizes, so that the pool has one that fits.
    const PinnedArray<double> buffer(
        static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(height * block.cols))));
    for (Index top = 0; top < block.rows; top += height) {
        const GpuArray part{buffer.data(), Precision::Fp64, std::min(height, block.rows - top),
                            block.cols,    block.cols,      1};
        launchReadBlock(matrix, block.row + top, block.col, part, stream.get());
        stream.synchronize();
        for (Index row = 0; row < part.rows; ++row) {
            std::copy_n(buffer.data() + row * block.cols, block.cols, out + (top + row) * stride);
        }
    }
}

std::vector<Index> nonzerosInRowsOf(const Readable& matrix, double least, const Stream& stream)
{
    const DeviceArray<Index> counts(matrix.rows);
    launchCountNonzeros(matrix, least, counts.data(), stream.get());
    return stream.download(counts.data(), matrix.rows);
}

SparseGrid<double> nonzerosOf(const Readable& matrix, int gpu, double least, const Progress& progress)
{
    const CurrentGpuKept kept;
    const Stream stream(gpu);
    SparseGrid<double> grid = gridWithRoom("the matrix", nonzerosInRowsOf(matrix, least, stream), matrix.cols);
    forEachPanel(grid.view(), stream, progress, [&](const CsrPanel& panel) {
        launchListNonzeros(matrix, least, panel.rows(), panel.view(), stream.get());
        stream.download(panel.columns(), panel.partOf(grid.columns()));
        stream.download(panel.values(), panel.partOf(grid.values()));
    });
    return grid;
}

void queueCopy(const Readable& entries, const GpuArray& array)
{
    if (entries.form == Readable::Form::Quarters && !entries.placeOf) {
        launchUnpack(entries.quarters, entries.type, array, streamOf(array));
    } else {
        launchReadBlock(entries, 0, 0, array, streamOf(array));
    }
}

void GpuMatrix::read(const Block& block, double* out, Index stride) const
{
    readBlockOf(readable(), device, block, out, stride);
}

SparseGrid<double> GpuMatrix::nonzeros(double least, const Progress& progress) const
{
    return nonzerosOf(readable(), device, least, progress);
}

void GpuMatrix::readInto(SparseGrid<double>& grid, std::span<const std::int32_t> placeOf,
                         const Progress& progress) const
{
    const Stream stream(device);
    const DeviceArray<std::int32_t> places = placeOf.empty() ? DeviceArray<std::int32_t>() : stream.upload(placeOf);
    Readable matrix = readable();
    matrix.placeOf = places.data();
    forEachPanel(grid.view(), stream, progress, [&](const CsrPanel& panel) {
        stream.upload(panel.partOf(grid.view().columns), panel.columns());
        launchReadAtColumns(matrix, panel.rows(), panel.view(), stream.get());
        stream.download(panel.values(), panel.partOf(grid.values()));
    });
}

std::vector<Index> GpuMatrix::countsIn(const MagnitudeBins& bins) const
{
    const Stream stream(device);
    const DeviceArray<Index> counts(MagnitudeBins::count);
    stream.clear(counts.data(), MagnitudeBins::count);
    launchCountMagnitudes(readable(), bins, reinterpret_cast<unsigned long long*>(counts.data()), stream.get());
    return stream.download(counts.data(), MagnitudeBins::count);
}

} // namespace spamm::cuda
