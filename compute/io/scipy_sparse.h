#pragma once

#include "compute/core/progress.h"
#include "compute/matrix/matrix_source.h"

#include <filesystem>

namespace spamm {

/// Reads a CSR, CSC or COO matrix as scipy.sparse.save_npz writes it, without holding its entries a second time.
SourcePtr readScipySparse(const std::filesystem::path& archive, const Progress& progress);

} // namespace spamm
