#pragma once

#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"
#include "compute/sources/matrix_source.h"

#include <cstdint>
#include <span>

// Between the arrays that callers own and the engine's sources. What is wrong with an array throws InputError.
namespace spamm {

/// Entry (row, col) is at first[row * rowStride + col * colStride]. A stride may be zero or negative.
template <typename Real>
struct DenseView {
    Real* first = nullptr;
    Index rows = 0;
    Index cols = 0;
    Index rowStride = 0;
    Index colStride = 0;

    Real& operator()(Index row, Index col) const { return first[row * rowStride + col * colStride]; }
};

struct CsrArrays {
    Index rows = 0;
    Index cols = 0;
    std::span<const std::int64_t> rowStarts;
    std::span<const std::int32_t> columns;
    std::span<const double> values;
    int base = 0; ///< What both kinds of index count from.
};

void requireShape(std::string_view name, Index rows, Index cols);

/// The same, but it lets pass the matrix of a rank that has no rows.
void requireShapeOfCsr(std::string_view name, Index rows, Index cols);

/// Reads the array where it lies, and holds on to its `owner`. Real is float or double.
template <typename Real>
SourcePtr borrowDense(std::string name, const DenseView<const Real>& array, std::shared_ptr<const void> owner,
                      const Progress& progress);

/// Columns may come in any order, and entries at one place are summed. Zeros stay, since a pattern may have them.
SourcePtr copyCsr(std::string name, const CsrArrays& arrays, const Progress& progress);

/// The array has the shape of the source. Real is float or double.
template <typename Real>
void fillDense(const MatrixSource& source, const DenseView<Real>& array, const Progress& progress);

/// The same, but arrays whose rows are in order already are read where they lie, and it holds on to their `owner`.
SourcePtr borrowCsr(std::string name, const CsrArrays& arrays, std::shared_ptr<const void> owner,
                    const Progress& progress);

// In a complex array, each real part is followed by its imaginary part. A view of one is that of its real parts.

SourcePtr borrowComplexDense(const std::string& name, const DenseView<const double>& array,
                             const std::shared_ptr<const void>& owner, const Progress& progress);
SourcePtr copyComplexCsr(const std::string& name, const CsrArrays& arrays, const Progress& progress);

} // namespace spamm
