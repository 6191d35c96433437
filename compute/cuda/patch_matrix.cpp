#include "compute/cuda/patch_matrix.h"

#include "compute/cuda/kernels/transfer/arrays.h"
#include "compute/cuda/mixed/mixed_matrix.h"
#include "compute/cuda/transfer/patch_index.h"

#include <algorithm>
#include <numeric>

namespace spamm::cuda {

SparseGrid<double> PatchMatrix::fetchNorms() const
{
    const CurrentGpuKept kept;
    const Stream stream(device);
    return normMapOf(shape, stream.download(patchRows.data(), ceilDiv(shape.rows, patchEdge)),
                     stream.download(patches.data(), patchCount),
                     stream.download(norms.data(), patchCount * tilesPerPatch(shape.tile)));
}

double PatchMatrix::trace() const
{
    const Stream stream(device);
    const Index rows = ceilDiv(shape.rows, patchEdge);
    const PinnedArray<double> sums(rows);
    launchDiagonalSums(view(), shape.precision, sums.data(), stream.get());
    stream.synchronize();
    return std::reduce(sums.data(), sums.data() + rows);
}

PatchesPtr unpackedIfMixed(const DeviceMatrix& matrix)
{
    if (const mixed::MixedMatrix* tiles = mixed::asMixed(&matrix)) {
        return tiles->unpacked({0, tiles->patchRows()});
    }
    return {PatchesPtr(), &dynamic_cast<const PatchMatrix&>(matrix)};
}

} // namespace spamm::cuda
