#pragma once

#include "compute/studies/conv_layer.h"
#include "compute/studies/device_split.h"
#include "compute/matrix/permuted_source.h"
#include "compute/studies/truncation.h"

#include <filesystem>
#include <span>

/// Each table has a header. A figure that does not exist is an empty cell.
namespace spamm {

/// A line for the errors before MReLU, and one for those after it.
void writeConvCsv(const std::filesystem::path& path, const ConvErrors& errors);

/// A line for each new index, with the old one. Both count from 0.
void writePermutationCsv(const std::filesystem::path& path, const Permutation& permutation);

/// A line for each point of either method.
void writeTruncationCsv(const std::filesystem::path& path, const TruncationStudy& study);

/// A line for each split and device.
void writeSplitCsv(const std::filesystem::path& path, std::span<const DeviceSplit> splits);

} // namespace spamm
