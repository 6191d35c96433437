#pragma once

#include "compute/core/grid.h"
#include "compute/studies/measurement.h"

#include <cstdint>
#include <filesystem>

namespace spamm {

/// A line for each tile row, commas, no header.
void writeMapCsv(const std::filesystem::path& path, const Grid<double>& map);
void writeMapCsv(const std::filesystem::path& path, const Grid<std::int32_t>& map);

/// A header, then a line for each point.
void writeSweepCsv(const std::filesystem::path& path, const Sweep& sweep);
void writeBenchCsv(const std::filesystem::path& path, const Benchmark& benchmark);

} // namespace spamm
