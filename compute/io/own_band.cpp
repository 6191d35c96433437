#include "compute/io/own_band.h"

#include "compute/sources/complex_source.h"
#include "compute/sources/nonzero_rows.h"
#include "compute/sources/sparse_source.h"

#include <algorithm>

namespace spamm {
namespace {

/// The sparse matrix of so many rows that has the first rows of the band as its `own`.
SourcePtr amongEmptyRows(const MatrixSource& band, const Interval& own, Index rows, const Progress& progress)
{
    const ComplexSource* complex = asComplex(band);
    const Index copies = complex ? 2 : 1;
    const SparseGrid<double> entries = (complex ? *complex->realForm() : band).nonzeros(0.0, progress);
    std::vector<SparseRow> all(copies * rows);
    for (Index row = 0; row < copies * own.count; ++row) {
        all[copies * own.first + row] = entries.row(row);
    }
    const SourcePtr placed =
        std::make_shared<const SparseSource>(band.name(), gridOfRows(band.name(), all, entries.cols()), progress);
    return complex ? std::make_shared<const ComplexSource>(placed) : placed;
}

} // namespace

SourcePtr readOwnBand(ArraySlice slice, const RowPart& part, const std::function<SourcePtr(const ArraySlice&)>& read,
                      const Progress& progress)
{
    if (part.isWhole()) {
        return read(slice);
    }
    const Index rows = slice.rows();
    const Interval own = part.of(rows);
    // No source is without rows, so a part that has none reads one and leaves it out.
    slice.first[slice.rowAxis] = std::min(own.first, rows - 1);
    slice.counts[slice.rowAxis] = std::max<Index>(own.count, 1);
    return amongEmptyRows(*read(slice), own, rows, progress);
}

} // namespace spamm
