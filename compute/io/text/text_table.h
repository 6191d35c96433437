#pragma once

#include "compute/io/open_source.h"

#include <functional>
#include <span>

namespace spamm {

/// Takes some whole rows, one after the other.
using RowsSink = std::function<void(std::span<const double> values, Index width)>;

/// Gives the sink the numbers of CSV and its relatives, a row for each line, whatever they stand for. Returns the
/// notes.
std::vector<std::string> readTextTable(ByteStream& stream, const ReadOptions& options, const Progress& progress,
                                       const RowsSink& sink);

} // namespace spamm
