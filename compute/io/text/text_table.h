#pragma once

#include "compute/core/grid.h"
#include "compute/io/open_source.h"

namespace spamm {

struct TextTable {
    Grid<double> cells;
    std::vector<std::string> notes;
};

/// The numbers of CSV and its relatives, a row for each line, whatever they stand for.
TextTable readTextTable(ByteStream& stream, const ReadOptions& options, const Progress& progress);

} // namespace spamm
