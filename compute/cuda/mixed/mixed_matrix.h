#pragma once

#include "compute/cuda/kernels/mixed/views.h"
#include "compute/cuda/patch_matrix.h"

namespace spamm::cuda::mixed {

/// What is known of a mixed matrix once it is built. A BuiltMatrix owns the memory.
struct MixedMatrix : DeviceMatrix {
    MixedMatrix(const MatrixLayout& layout, int onDevice) : shape(layout), device(onDevice) {}

    MatrixLayout layout() const override { return shape; }
    SparseGrid<double> fetchNorms() const override;
    SourcePtr intoSource(const Progress& progress) && override;

    Index patchRows() const { return ceilDiv(shape.rows, patchEdge); }

    /// The same entries in quarters of fp64, of which only those in some rows of patches are there. Throws MemoryError.
    std::unique_ptr<PatchMatrix> unpacked(const Interval& ofPatchRows) const;

    /// All of them, for the kernels that know no other kind. Kept until this matrix changes.
    const PatchMatrix& unpacked() const;

    MatrixLayout shape;
    int device;
    Rows rows;
    Rows transposed;
    bool isSymmetric = false;
    bool hasHeads = false;
    Tally tally;
    Index records = 0;
    Index planes = 0;

protected:
    mutable std::unique_ptr<PatchMatrix> m_unpacked;
};

/// Null for a matrix of another kind.
inline const MixedMatrix* asMixed(const DeviceMatrix* matrix)
{
    return dynamic_cast<const MixedMatrix*>(matrix);
}

} // namespace spamm::cuda::mixed
