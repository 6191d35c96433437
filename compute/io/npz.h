#pragma once

#include "compute/core/progress.h"
#include "compute/matrix/matrix_source.h"

#include <filesystem>

namespace spamm {

/// Reads an archive of one array, as numpy.savez writes it, or a CSR, CSC or COO matrix from scipy.sparse.save_npz.
SourcePtr readNpz(const std::filesystem::path& path, const Progress& progress);

} // namespace spamm
