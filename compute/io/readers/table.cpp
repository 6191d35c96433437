// A text table as a matrix, unless its numbers show that it is something else.

#include "compute/io/read_limits.h"
#include "compute/io/readers/flattened.h"
#include "compute/io/readers/table_share.h"
#include "compute/io/readers/triplets.h"
#include "compute/io/text/text_table.h"
#include "compute/sources/dense_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

bool hasFractions(const Grid<double>& cells)
{
    return std::ranges::any_of(cells.cells(), [](double value) { return value != std::floor(value); });
}

/// Whether the first column numbers the rows, and then numbers them again.
bool repeatsRowNumbers(const Grid<double>& cells)
{
    const double first = cells(0, 0);
    Index period = 1;
    while (period < cells.rows() && cells(period, 0) != first) {
        ++period;
    }
    bool repeats = (first == 0.0 || first == 1.0) && period > 2 && period < cells.rows() && cells.cols() > 1;
    for (Index row = 0; repeats && row < cells.rows(); ++row) {
        repeats = cells(row, 0) == first + static_cast<double>(row % period);
    }
    return repeats && cells.rows() % period == 0 && hasFractions(cells);
}

/// Whether a single column holds a size n, and then n² values.
bool isFlattened(const Grid<double>& cells)
{
    const double n = cells(0, 0);
    return cells.cols() == 1 && n > 1 && n == std::floor(n) && n * n == static_cast<double>(cells.rows() - 1);
}

/// A size line that is as long as the rows below it shows only in the count of those.
void examineFirstRow(const Input& input, TextTable& table)
{
    const Grid<double>& cells = table.cells;
    const auto below = static_cast<double>(cells.rows() - 1);
    if (cells.cols() == 1 && cells(0, 0) > 2 && below == cells(0, 0) * (cells(0, 0) + 1) / 2 && hasFractions(cells)) {
        input.fail(
            fmt::format("this looks like the size {} and then one triangle of a matrix, which may be the upper or "
                        "the lower; save a line for each whole row, or give --format table for a single column",
                        cells(0, 0)));
    }
    if (cells.cols() != 2 || below < 2 || cells(0, 0) != below || cells(0, 1) != 2.0) {
        return;
    }
    if (!hasFractions(cells)) {
        input.fail("the first row may be the size of the matrix below it; give --skip-lines 1 if it is, or "
                   "--format table if it is not (in the window: Read As)");
    }
    table.cells = Grid<double>(cells.rows() - 1, 2, std::vector(cells.cells().begin() + 2, cells.cells().end()));
    table.notes.push_back(input.message("the first row was taken as the size"));
}

OpenedSource readTable(const Input& input)
{
    if (!input.options().part.isWhole()) {
        return readTableShare(input, input.options());
    }
    TextTable table = readTextTable(input.stream(), input.options(), input.progress());
    if (input.options().format == ReadOptions::Format::Detect && !table.cells.cells().empty()) {
        refuseTriplets(input, table.cells);
        if (repeatsRowNumbers(table.cells)) {
            input.fail("the first column numbers the rows more than once, as in a matrix that is printed in blocks of "
                       "columns; save a line for each row, or give --format table to read the lines as they are");
        }
        if (mayBeTriplets(table.cells) && (table.cells.rows() > 3 || hasFractions(table.cells))) {
            table.notes.push_back(input.message("read as a matrix of three columns; if the lines are triplets of row, "
                                                "column and value, give --format triplets"));
        }
        if (input.options().header == ReadOptions::Presence::Detect) {
            if (isFlattened(table.cells)) {
                return readFlattened(input, static_cast<Index>(table.cells(0, 0)), table.cells.cells().subspan(1),
                                     std::move(table.notes));
            }
            examineFirstRow(input, table);
        }
    }
    requireReadableShape(input.name(), table.cells.rows(), table.cells.cols());
    return {std::make_shared<DenseSource>(input.name(), std::move(table.cells)), std::move(table.notes)};
}

} // namespace

const Reader tableReader{[](const Input&) { return true; }, readTable};

} // namespace spamm
