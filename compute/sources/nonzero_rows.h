#pragma once

#include "compute/core/progress.h"
#include "compute/sources/compressed_rows.h"
#include "compute/sources/matrix_source.h"

#include <functional>
#include <string_view>

// The non-zero entries of any source, for the cost of its occupied tiles, or of its entries where it holds them.
namespace spamm {

/// Visits each row once, on any thread.
void forEachNonzeroRow(const MatrixSource& source, const Progress& progress, std::string_view activity,
                       const RowVisitor& visit);

/// Visits these rows in order, on the calling thread.
void visitNonzeroRows(const MatrixSource& source, const Interval& rows, const RowVisitor& visit);

std::vector<Index> nonzerosInRows(const MatrixSource& source, const Progress& progress, std::string_view activity);

/// Throws MemoryError unless the host has room for so many entries.
SparseGrid<double> gridWithRoom(std::string_view name, std::span<const Index> lengths, Index cols);

/// A copy of these rows, one below the other. Throws likewise.
SparseGrid<double> gridOfRows(std::string_view name, std::span<const SparseRow> rows, Index cols);

} // namespace spamm
