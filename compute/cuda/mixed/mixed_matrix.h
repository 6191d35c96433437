#pragma once

#include "compute/cuda/kernels/mixed/views.h"
#include "compute/cuda/patch_matrix.h"

namespace spamm::cuda::mixed {

/// What is known of a mixed matrix once it is built. A BuiltMatrix owns the memory.
struct MixedMatrix : GpuMatrix {
    using GpuMatrix::GpuMatrix;

    Readable readable() const override
    {
        return {Readable::Form::Mixed, shape.rows, shape.cols, shape.precision, {}, rows};
    }
    SparseGrid<double> fetchNorms() const override;
    bool storesOneTriangle() const override { return isSymmetric; }
    double trace() const override { return tally.trace; }

    Index patchRows() const { return ceilDiv(shape.rows, patchEdge); }

    /// The same entries in quarters of fp64, of which only those in some rows of patches are there. Throws MemoryError.
    std::unique_ptr<PatchMatrix> unpacked(const Interval& ofPatchRows) const;

    Rows rows;
    Rows transposed;
    bool isSymmetric = false;
    bool hasHeads = false;
    Tally tally;
    Index records = 0;
    Index planes = 0;
};

/// It shares the tiles, and keeps their owner alive.
std::unique_ptr<MixedMatrix> transposedView(std::shared_ptr<const MixedMatrix> matrix);

/// Null for a matrix of another kind.
inline const MixedMatrix* asMixed(const DeviceMatrix* matrix)
{
    return dynamic_cast<const MixedMatrix*>(matrix);
}

} // namespace spamm::cuda::mixed
