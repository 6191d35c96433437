#pragma once

#include "compute/io/streams/zip_writer.h"
#include "compute/lab/records/recorded_run.h"

// The structure in a record: its lattice and decay in the document, and its sites and the order as arrays.
namespace spamm {

/// Adds the arrays to `members`, in this folder.
void putSpace(const JsonPlace& json, const Record& run, const std::string& folder, std::vector<ZipMember>& members);

using ArrayReader = std::function<std::vector<double>(const std::string& member)>;

/// Into a run that has its shape. Throws InputError unless they agree.
void readSpace(const JsonPlace& json, const ArrayReader& readArray, RecordedRun& run);

} // namespace spamm
