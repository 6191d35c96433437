#pragma once

#include "compute/core/sparse_grid.h"

#include <cstdint>
#include <filesystem>

namespace spamm {

/// Through an OutputFile. Matrix Market coordinates if the name ends in .mtx. Otherwise CSV: a line for each tile row,
/// with commas and without a header, and with the zeros written out.
void writeMap(const std::filesystem::path& path, const SparseGrid<double>& map);
void writeMap(const std::filesystem::path& path, const SparseGrid<std::int32_t>& map);

} // namespace spamm
