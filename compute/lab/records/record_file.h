#pragma once

#include "compute/lab/records/recorded_run.h"

// A record as a file: a zip of one JSON document and the norm maps as .npy. docs/records.md has the format.
namespace spamm {

inline constexpr Index recordVersion = 1;

/// The file replaces an old one only once it is whole.
void writeRecord(const std::filesystem::path& path, const Record& record);

/// Throws InputError, naming the file, for one that is damaged, of a later version, or no record.
std::vector<RecordedRun> readRecord(const std::filesystem::path& path, const Progress& progress);

} // namespace spamm
