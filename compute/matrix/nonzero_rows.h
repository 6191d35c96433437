#pragma once

#include "compute/core/progress.h"
#include "compute/matrix/compressed_rows.h"
#include "compute/matrix/matrix_source.h"

#include <functional>
#include <string_view>

namespace spamm {

/// Visits each row once, on any thread, with its non-zero entries. A sparse source costs no more than its entries.
void forEachNonzeroRow(const MatrixSource& source, const Progress& progress, std::string_view activity,
                       const std::function<void(Index row, const SparseRow& entries)>& visit);

} // namespace spamm
