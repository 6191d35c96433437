#include "compute/cuda/mixed/mixed_matrix.h"

#include "compute/cuda/kernels/mixed/tilewise.h"

namespace spamm::cuda::mixed {
namespace {

struct Outline {
    std::unique_ptr<PatchMatrix> matrix; ///< With its records and norms, but no entries.
    int firstLink = 0;
};

Outline outlineOf(const MixedMatrix& tiles, const Interval& patchRows, const Stream& stream)
{
    const std::vector<int> starts = stream.download(tiles.rows.starts + patchRows.first, patchRows.count + 1);
    auto matrix = std::make_unique<PatchMatrix>(tiles.shape, tiles.device);
    matrix->patchCount = starts.back() - starts.front();
    matrix->largestEntry = tiles.tally.largestNorm;
    matrix->patchRows.reserve(tiles.patchRows());
    matrix->patches.reserve(matrix->patchCount);
    matrix->norms.reserve(matrix->patchCount * patchTiles);
    const DeviceArray<int> slots(1);
    stream.clear(slots.data(), 1);
    stream.clear(matrix->patchRows.data(), tiles.patchRows());
    launchDescribePatches(tiles.rows, patchRows, starts.front(), matrix->view(), slots.data(), stream.get());
    matrix->slots = stream.download(slots.data(), 1).front();
    return {std::move(matrix), starts.front()};
}

struct TransposedMatrix final : MixedMatrix {
    explicit TransposedMatrix(std::shared_ptr<const MixedMatrix> matrix)
        : MixedMatrix(*matrix), owner(std::move(matrix))
    {
        std::swap(rows, transposed);
        std::swap(shape.rows, shape.cols);
        isReusable = false;
    }

    std::shared_ptr<const MixedMatrix> owner;
};

} // namespace

std::unique_ptr<MixedMatrix> transposedView(std::shared_ptr<const MixedMatrix> matrix)
{
    return std::make_unique<TransposedMatrix>(std::move(matrix));
}

SparseGrid<double> MixedMatrix::fetchNorms() const
{
    const CurrentGpuKept kept;
    return outlineOf(*this, {0, patchRows()}, Stream(device)).matrix->fetchNorms();
}

std::unique_ptr<PatchMatrix> MixedMatrix::unpacked(const Interval& ofPatchRows) const
{
    const Stream stream(device);
    auto [matrix, firstLink] = outlineOf(*this, ofPatchRows, stream);
    const Index bytes = std::max<Index>(matrix->slots, 1) * matrix->slotBytes();
    requireRoom("the matrix in fp64", bytes, std::min(deviceRoom(), mostSlots * matrix->slotBytes()), "GPU");
    matrix->entries.reserve(bytes);
    launchUnpacking(rows, firstLink, matrix->view(), shape.precision, stream.get());
    stream.synchronize();
    return std::move(matrix);
}

} // namespace spamm::cuda::mixed
