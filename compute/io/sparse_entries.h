#pragma once

#include "compute/sources/compressed_rows.h"
#include "compute/sources/matrix_source.h"

#include <functional>
#include <string>

namespace spamm {

using RowTest = std::function<bool(Index row)>;

/// The matrix of a file's entries, as compressed() takes them. Throws InputError if the host has no room for it.
/// With a symmetry, one of several parts has its own rows' mirror images too. `isOwn` leaves the rows of those out.
SourcePtr matrixOfEntries(const std::string& name, Index rows, Index cols, EntryList entries, const Progress& progress,
                          Symmetry symmetry = Symmetry::General, const RowTest& isOwn = {});

} // namespace spamm
