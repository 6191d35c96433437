#pragma once

#include "compute/core/progress.h"
#include "compute/io/read_options.h"
#include "compute/sources/matrix_source.h"

#include <filesystem>

namespace spamm {

/// Reads what scipy.sparse.save_npz writes. The entries of CSR, CSC and COO are not held a second time.
SourcePtr readScipySparse(const std::filesystem::path& archive, const Progress& progress, const RowPart& rowPart = {});

} // namespace spamm
