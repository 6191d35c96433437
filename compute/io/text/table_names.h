#pragma once

#include "compute/io/read_options.h"
#include "compute/io/text/table_cells.h"

#include <span>
#include <vector>

/// Tells the titles, header and labels of a text table from its data.
namespace spamm {

/// Never empty.
using CellRow = std::vector<Cell>;
using CellRows = std::span<const CellRow>;

Index countOf(std::span<const Cell> cells, CellKind kind);

/// Whether the cells are 0, 1, 2… or 1, 2, 3…
bool countsUp(std::span<const Cell> cells);

/// With an empty cell for each row that is too short.
CellRow columnOf(CellRows rows, Index col);

/// How many of the first rows are titles or the header.
Index countCaptions(CellRows rows, ReadOptions::Presence header);

/// How many of the first columns are labels. `header` is the row above the data, or null.
Index countLabelColumns(const CellRow* header, CellRows data);

} // namespace spamm
