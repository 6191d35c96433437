// A row, a column and a value on each line: CP2K's .csr, and any table that the user says is one.

#include "compute/io/readers/triplets.h"

#include "compute/io/read_limits.h"
#include "compute/io/readers/size_line.h"
#include "compute/io/writers/matrix_output.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace spamm {
namespace {

using IndexBase = ReadOptions::IndexBase;

bool isIndex(double value)
{
    return value >= 0.0 && value <= static_cast<double>(maxFileSide) && value == std::floor(value);
}

/// Whether whole numbers behave as positions do: they come in order, or else none repeats and the diagonal is there.
bool looksLikePositions(const Grid<double>& cells)
{
    const Index count = std::min(cells.rows(), Index{4096});
    std::set<std::pair<double, double>> positions;
    bool byRows = true;
    bool byCols = true;
    double largest = 0.0;
    Index onDiagonal = 0;
    for (Index at = 0; at < count; ++at) {
        positions.emplace(cells(at, 0), cells(at, 1));
        // The first line may give the size instead.
        byRows = byRows && (at < 2 || cells(at, 0) >= cells(at - 1, 0));
        byCols = byCols && (at < 2 || cells(at, 1) >= cells(at - 1, 1));
        largest = std::max({largest, cells(at, 0), cells(at, 1)});
        onDiagonal += cells(at, 0) == cells(at, 1) ? 1 : 0;
    }
    const Index repeats = count - std::ssize(positions);
    const bool hasDiagonal = 2.0 * static_cast<double>(onDiagonal) >= largest || cells.rows() > count;
    return largest <= static_cast<double>(cells.rows()) && repeats <= 1 && (byRows || byCols || hasDiagonal);
}

/// The rows and columns that entries reach, from a given entry on.
struct Reach {
    Index lowest = maxFileSide;
    Index highestRow = 0;
    Index highestCol = 0;
    bool above = false;
    bool below = false;
};

Reach reachOf(const Input& input, const Grid<double>& cells, Index first)
{
    Reach reach;
    for (Index at = first; at < cells.rows(); ++at) {
        if (!isIndex(cells(at, 0)) || !isIndex(cells(at, 1))) {
            input.fail(fmt::format("triplet {} starts with {} and {}, but a row and a column are whole numbers from 0 "
                                   "to {}",
                                   at + 1, cells(at, 0), cells(at, 1), maxFileSide));
        }
        const auto row = static_cast<Index>(cells(at, 0));
        const auto col = static_cast<Index>(cells(at, 1));
        reach.lowest = std::min({reach.lowest, row, col});
        reach.highestRow = std::max(reach.highestRow, row);
        reach.highestCol = std::max(reach.highestCol, col);
        reach.above = reach.above || (row < col && cells(at, 2) != 0.0);
        reach.below = reach.below || (row > col && cells(at, 2) != 0.0);
    }
    return reach;
}

/// Whether the first line is "rows columns entries", as in Matrix Market.
bool startsWithSize(const Input& input, const Grid<double>& cells)
{
    if (cells.rows() < 2 || cells(0, 2) != static_cast<double>(cells.rows() - 1) || !isIndex(cells(0, 0)) ||
        !isIndex(cells(0, 1))) {
        return false;
    }
    const Reach reach = reachOf(input, cells, 1);
    return cells(0, 0) >= static_cast<double>(reach.highestRow) && cells(0, 1) >= static_cast<double>(reach.highestCol);
}

bool isCp2k(const Input& input)
{
    return input.options().format == ReadOptions::Format::Detect && extensionOfContents(input.name()) == ".csr";
}

Index baseOf(const Input& input, const Reach& reach)
{
    const IndexBase given = input.options().indexBase;
    if (given == IndexBase::One && reach.lowest == 0) {
        input.fail("an index is 0, though they were said to count from 1; give --index-base 0");
    }
    return given == IndexBase::Zero || reach.lowest == 0 ? 0 : 1;
}

Symmetry symmetryOf(const Input& input, const Reach& reach)
{
    if (!input.options().symmetry && reach.above != reach.below) {
        input.fail(fmt::format("the triplets fill only the {} triangle; give --symmetry symmetric to mirror it, or "
                               "--symmetry general to leave the other one zero (in the window: Read As)",
                               reach.above ? "upper" : "lower"));
    }
    return input.options().symmetry.value_or(Symmetry::General);
}

EntryList entriesOf(const Input& input, Grid<double> cells, Index first, Index base, Symmetry symmetry)
{
    requireRoomToRead(input.name(), static_cast<double>(cells.rows()) * EntryList::bytesPerEntry);
    EntryList entries;
    entries.reserve(cells.rows());
    for (Index at = first; at < cells.rows(); ++at) {
        const auto indexIn = [&](Index col) {
            return static_cast<std::int32_t>(static_cast<Index>(cells(at, col)) - base);
        };
        if (symmetry == Symmetry::Skew && indexIn(0) == indexIn(1) && cells(at, 2) != 0.0) {
            input.fail(fmt::format("triplet {} lies on the diagonal, where a skew-symmetric matrix is zero", at + 1));
        }
        entries.add({indexIn(0), indexIn(1), cells(at, 2)});
    }
    return entries;
}

OpenedSource readTriplets(const Input& input)
{
    auto [sizes, table] = readBelowSizeLine(input);
    if (table.cells.cols() != 3) {
        input.fail(
            fmt::format("expected a row, a column and a value on each line, but found {} numbers{}", table.cells.cols(),
                        table.cells.cols() == 4 ? "; if the values are complex, save them as Matrix Market" : ""));
    }
    const Index first = sizes.empty() && startsWithSize(input, table.cells) ? 1 : 0;
    if (first == 1) {
        sizes = {static_cast<Index>(table.cells(0, 0)), static_cast<Index>(table.cells(0, 1))};
        table.notes.push_back(input.message("the first three numbers were taken as the rows, columns and entries"));
    } else if (!sizes.empty() && sizes.back() == table.cells.rows()) {
        sizes.pop_back(); // It counts the entries.
    }
    const Reach reach = reachOf(input, table.cells, first);
    const Index base = baseOf(input, reach);
    const Symmetry symmetry = symmetryOf(input, reach);
    Index rows = reach.highestRow + 1 - base;
    Index cols = reach.highestCol + 1 - base;
    if (symmetry != Symmetry::General || isCp2k(input)) {
        rows = cols = std::max(rows, cols);
    }
    if (!sizes.empty()) {
        if (sizes.front() < rows || sizes.back() < cols ||
            (symmetry != Symmetry::General && sizes.front() != sizes.back())) {
            input.fail(fmt::format("the file declares {}×{}, but its triplets make a matrix of {}×{}", sizes.front(),
                                   sizes.back(), rows, cols));
        }
        rows = sizes.front();
        cols = sizes.back();
    }
    requireReadableShape(input.name(), rows, cols);

    // What the table reader doubts about a first column that counts up is no doubt here.
    std::erase_if(table.notes, [](const std::string& note) { return note.find(" counts up") != std::string::npos; });
    table.notes.push_back(
        input.message(fmt::format("read as triplets that count from {}, which make {}×{}", base, rows, cols)));
    EntryList entries = entriesOf(input, std::move(table.cells), first, base, symmetry);
    requireRoomToRead(input.name(), static_cast<double>(bytesToCompress(entries, symmetry)));
    SparseGrid<double> matrix = compressed(input.name(), rows, cols, std::move(entries), symmetry, input.progress());
    return {std::make_shared<SparseSource>(input.name(), std::move(matrix), input.progress()), std::move(table.notes)};
}

bool isTriplets(const Input& input)
{
    return input.options().format == ReadOptions::Format::Triplets || isCp2k(input);
}

} // namespace

bool mayBeTriplets(const Grid<double>& cells)
{
    bool may = cells.cols() == 3;
    for (Index at = 0; may && at < cells.rows(); ++at) {
        may = isIndex(cells(at, 0)) && isIndex(cells(at, 1));
    }
    return may;
}

void refuseTriplets(const Input& input, const Grid<double>& cells)
{
    if (cells.rows() <= 3 || !mayBeTriplets(cells)) {
        return;
    }
    bool hasOtherValues = false;
    for (Index at = 0; at < cells.rows(); ++at) {
        hasOtherValues = hasOtherValues || !isIndex(cells(at, 2));
    }
    if (hasOtherValues || looksLikePositions(cells)) {
        input.fail("the lines look like triplets of row, column and value; give --format triplets to read them so, or "
                   "--format table for a matrix of three columns (in the window: Read As)");
    }
}

const Reader tripletsReader{isTriplets, readTriplets};

} // namespace spamm
