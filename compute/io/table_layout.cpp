#include "compute/io/table_layout.h"

#include "compute/io/number_text.h"
#include "compute/io/table_cells.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

namespace spamm {
namespace {

using namespace std::string_view_literals;
using Presence = ReadOptions::Presence;
using Row = std::vector<Cell>;
using Rows = std::span<const Row>;

Index countOf(std::span<const Cell> cells, CellKind kind)
{
    return std::ranges::count(cells, kind, kindOf);
}

bool isValue(const Cell& cell)
{
    const CellKind kind = kindOf(cell);
    return kind == CellKind::Number || kind == CellKind::BadValue;
}

bool isBareInteger(const Cell& cell)
{
    return !cell.text.empty() && cell.text.find_first_not_of("-0123456789") == std::string_view::npos;
}

/// Whether the cells are 0, 1, 2… or 1, 2, 3…
bool counts(std::span<const Cell> cells)
{
    Index next = !cells.empty() && cells.front().text == "0" ? 0 : 1;
    return cells.size() > 1 &&
           std::ranges::all_of(cells, [&](const Cell& cell) { return cell.text == std::to_string(next++); });
}

Row columnOf(Rows rows, Index col)
{
    Row column;
    for (const Row& row : rows) {
        column.push_back(col < std::ssize(row) ? row[col] : Cell{});
    }
    return column;
}

/// Programs that number their rows or columns write even whole values with a point, which tells the two apart.
bool holdsNoBareIntegers(Rows rows, Index firstColumn)
{
    return std::ranges::all_of(rows, [&](const Row& row) {
        return std::ssize(row) > firstColumn && std::none_of(row.begin() + firstColumn, row.end(), isBareInteger);
    });
}

/// The one that yields the most numbers and the least else.
char likeliestSeparator(std::span<const NumberedLine> lines)
{
    char best = ',';
    Index bestScore = std::numeric_limits<Index>::min();
    for (const char separator : {';', '\t', ',', '|', blankSeparator}) {
        Index score = 0;
        bool splits = separator == ',';
        // The later half is the likelier to be data, and the start of a line says enough.
        for (const NumberedLine& line : lines.subspan((lines.size() - 1) / 2)) {
            const Row row = cellsOf(std::string_view(line.text).substr(0, 4096), separator);
            score += 2 * countOf(row, CellKind::Number) - countOf(row, CellKind::BadValue);
            splits = splits || row.size() > 1 || line.text.find(separator) != std::string::npos;
        }
        if (splits && score > bestScore) {
            best = separator;
            bestScore = score;
        }
    }
    return best;
}

/// For a line above `below`, whose last row is taken to be data.
bool isTitleOrNames(const Row& row, Rows below)
{
    const Index names = countOf(row, CellKind::Name);
    const Index values = std::ranges::count_if(row, isValue);
    const bool startsWithValue = !row.empty() && isValue(row.front());
    if (values == 0 || names == 0 || startsWithValue) {
        return values == 0 || (names > values && countOf(row, CellKind::BadValue) == 0);
    }
    const Row& data = below.back();
    const auto labels = std::ranges::find_if(data, isValue) - data.begin();
    const bool hasNameAmongData =
        std::ssize(row) > labels && countOf(std::span(row).subspan(labels), CellKind::Name) > 0;
    return hasNameAmongData && (row.size() == data.size() ? names - labels > values : names >= values);
}

/// A header of numbers, as pandas writes for an array.
bool isNumberedHeader(const Row& row, Rows below)
{
    const Row firstColumn = columnOf(below, 0);
    const std::span<const Cell> afterCorner = std::span(row).subspan(1);
    if (row.size() + 1 == below.front().size()) {
        return counts(row) && (counts(firstColumn) || countOf(firstColumn, CellKind::Name) == std::ssize(below)) &&
               holdsNoBareIntegers(below, 1);
    }
    if (row.size() != below.front().size() || countOf(firstColumn, CellKind::Empty) > 0) {
        return false;
    }
    switch (kindOf(row.front())) {
    case CellKind::Empty:
        return counts(afterCorner) || counts(firstColumn) || std::ranges::none_of(firstColumn, isValue) ||
               (row.back().text == "0" && firstColumn.front().text == "0");
    case CellKind::Name: return counts(afterCorner) && (counts(firstColumn) || holdsNoBareIntegers(below, 1));
    default: return row.size() > 2 && row.front().text == "0" && counts(row) && holdsNoBareIntegers(below, 0);
    }
}

/// Whether the header shows that a first column of numbers only labels the rows.
bool announcesLabels(const Row& header, Rows data)
{
    const Row& first = data.front();
    const bool numbered = counts(columnOf(data, 0));
    if (header.size() + 1 == first.size()) {
        return (first.front().quoted && !first.back().quoted) ||
               (header.size() > 1 && numbered && holdsNoBareIntegers(data, 1));
    }
    constexpr std::array indexNames{"index"sv, "id"sv, "row"sv, "unnamed: 0"sv};
    const bool namesIndex = std::ranges::count(indexNames, lowerCase(header.front().text)) > 0 ||
                            (!isValue(header.front()) && counts(std::span(header).subspan(1)));
    return header.size() == first.size() && (header.front().text.empty() || (numbered && namesIndex));
}

Index countLabelColumns(const Row* header, Rows data)
{
    Index labels = 0;
    while (labels + 1 < std::ssize(data.front()) && std::ranges::none_of(columnOf(data, labels), isValue)) {
        ++labels;
    }
    return labels == 0 && header && announcesLabels(*header, data) ? 1 : labels;
}

Index countCaptions(Rows rows, Presence header)
{
    Index count = 0;
    if (header == Presence::Absent) {
        return count;
    }
    while (count + 1 < std::ssize(rows) && isTitleOrNames(rows[count], rows.subspan(count + 1))) {
        ++count;
    }
    if (count + 1 == std::ssize(rows)) {
        const bool isCaption =
            std::ranges::none_of(rows.back(), isValue) || (header == Presence::Present && count == 0);
        return isCaption ? count + 1 : count;
    }
    const bool hasNames =
        count > 0 && (rows[count - 1].size() == rows[count].size() ||
                      (rows[count - 1].size() > 1 && rows[count - 1].size() + 1 == rows[count].size()));
    const bool isHeader = header == Presence::Present || isNumberedHeader(rows[count], rows.subspan(count + 1));
    return isHeader && !hasNames ? count + 1 : count;
}

void noteDoubts(TableLayout& layout, Rows data, const ReadOptions& options)
{
    const std::span<const Cell> firstRow = std::span(data.front()).subspan(layout.labelColumns);
    if (options.header == Presence::Detect && layout.captionLines == 0 && data.size() > 1 && counts(firstRow) &&
        firstRow.front().text == "0") {
        layout.notes.emplace_back("the first row counts up from 0, and was read as data rather than as a header");
    }
    if (options.rowLabels == Presence::Detect && layout.labelColumns == 0 && data.size() > 2 && firstRow.size() > 1 &&
        counts(columnOf(data, 0))) {
        layout.notes.emplace_back("the first column counts up, and was read as data rather than as row labels");
    }
}

} // namespace

TableLayout detectLayout(std::span<const NumberedLine> lines, const ReadOptions& options)
{
    TableLayout layout;
    layout.separator = options.separator ? *options.separator : likeliestSeparator(lines);
    std::vector<Row> rows;
    for (const NumberedLine& line : lines) {
        rows.push_back(cellsOf(line.text, layout.separator));
        rows.back().resize(std::max(rows.back().size(), std::size_t{1}));
    }

    layout.captionLines = countCaptions(rows, options.header);
    const Rows data = Rows(rows).subspan(layout.captionLines);
    if (data.empty()) {
        return layout;
    }
    const Row* header = layout.captionLines > 0 ? &rows[layout.captionLines - 1] : nullptr;
    if (options.rowLabels != Presence::Absent) {
        layout.labelColumns =
            std::max(countLabelColumns(header, data), Index{options.rowLabels == Presence::Present ? 1 : 0});
    }

    if (header && layout.separator != blankSeparator && header->size() > data.front().size()) {
        // Separators that trail the data are harmless, unless the header names the columns that they leave empty.
        const Index cells = 1 + std::ranges::count(lines[layout.captionLines].text, layout.separator);
        if (cells >= std::ssize(*header)) {
            layout.namedColumns = std::ssize(*header) - layout.labelColumns;
        }
    }

    for (Index line = 0; line < layout.captionLines; ++line) {
        const Index unnamed = std::ssize(data.front()) - std::ssize(rows[line]);
        const bool isHeader = &rows[line] == header && unnamed >= 0 && unnamed <= layout.labelColumns;
        layout.notes.push_back(fmt::format("line {} was taken as a {}: {}", lines[line].number,
                                           isHeader ? "header" : "title", excerpt(trimmed(lines[line].text))));
    }
    if (layout.labelColumns > 0) {
        layout.notes.push_back(layout.labelColumns == 1
                                   ? "column 1 was taken as row labels"
                                   : fmt::format("columns 1 to {} were taken as row labels", layout.labelColumns));
    }
    noteDoubts(layout, data, options);
    return layout;
}

} // namespace spamm
