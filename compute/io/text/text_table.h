#pragma once

#include "compute/core/grid.h"
#include "compute/io/open_source.h"

#include <functional>
#include <span>

namespace spamm {

struct TextTable {
    Grid<double> cells;
    std::vector<std::string> notes;
};

/// Takes some whole rows, one after the other.
using RowsSink = std::function<void(std::span<const double> values, Index width)>;

/// The numbers of CSV and its relatives, a row for each line, whatever they stand for. With a sink, they go
/// there as they are read, and the table has no cells.
TextTable readTextTable(ByteStream& stream, const ReadOptions& options, const Progress& progress,
                        const RowsSink& sink = {});

} // namespace spamm
