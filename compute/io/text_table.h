#pragma once

#include "compute/io/open_source.h"

namespace spamm {

/// CSV and its relatives: a line for each row.
OpenedSource readTextTable(ByteStream& stream, const ReadOptions& options, const Progress& progress);

} // namespace spamm
