#include "compute/io/text/table_names.h"

#include "compute/io/text/number_text.h"

#include <algorithm>
#include <array>

namespace spamm {
namespace {

using namespace std::string_view_literals;
using Presence = ReadOptions::Presence;

bool isValue(const Cell& cell)
{
    const CellKind kind = kindOf(cell);
    return kind == CellKind::Number || kind == CellKind::BadValue;
}

bool isBareInteger(const Cell& cell)
{
    return !cell.text.empty() && cell.text.find_first_not_of("-0123456789") == std::string_view::npos;
}

/// Programs that number their rows or columns write even whole values with a point, which tells the two apart.
bool holdsNoBareIntegers(CellRows rows, Index firstColumn)
{
    return std::ranges::all_of(rows, [&](const CellRow& row) {
        return std::ssize(row) > firstColumn && std::none_of(row.begin() + firstColumn, row.end(), isBareInteger);
    });
}

/// For a line above `below`, whose last row is taken to be data.
bool isTitleOrNames(const CellRow& row, CellRows below)
{
    const Index names = countOf(row, CellKind::Name);
    const Index values = std::ranges::count_if(row, isValue);
    const bool startsWithValue = !row.empty() && isValue(row.front());
    if (values == 0 || names == 0 || startsWithValue) {
        return values == 0 || (names > values && countOf(row, CellKind::BadValue) == 0);
    }
    const CellRow& data = below.back();
    const auto labels = std::ranges::find_if(data, isValue) - data.begin();
    const bool hasNameAmongData =
        std::ssize(row) > labels && countOf(std::span(row).subspan(labels), CellKind::Name) > 0;
    return hasNameAmongData && (row.size() == data.size() ? names - labels > values : names >= values);
}

/// A header of numbers, as pandas writes for an array.
bool isNumberedHeader(const CellRow& row, CellRows below)
{
    const CellRow firstColumn = columnOf(below, 0);
    const std::span<const Cell> afterCorner = std::span(row).subspan(1);
    if (row.size() + 1 == below.front().size()) {
        return countsUp(row) && (countsUp(firstColumn) || countOf(firstColumn, CellKind::Name) == std::ssize(below)) &&
               holdsNoBareIntegers(below, 1);
    }
    if (row.size() != below.front().size() || countOf(firstColumn, CellKind::Empty) > 0) {
        return false;
    }
    switch (kindOf(row.front())) {
    case CellKind::Empty:
        return countsUp(afterCorner) || countsUp(firstColumn) || std::ranges::none_of(firstColumn, isValue) ||
               (row.back().text == "0" && firstColumn.front().text == "0");
    case CellKind::Name: return countsUp(afterCorner) && (countsUp(firstColumn) || holdsNoBareIntegers(below, 1));
    default: return row.size() > 2 && row.front().text == "0" && countsUp(row) && holdsNoBareIntegers(below, 0);
    }
}

/// Whether the header shows that a first column of numbers only labels the rows.
bool announcesLabels(const CellRow& header, CellRows data)
{
    const CellRow& first = data.front();
    const bool numbered = countsUp(columnOf(data, 0));
    if (header.size() + 1 == first.size()) {
        return (first.front().quoted && !first.back().quoted) ||
               (header.size() > 1 && numbered && holdsNoBareIntegers(data, 1));
    }
    constexpr std::array indexNames{"index"sv, "id"sv, "row"sv, "unnamed: 0"sv};
    const bool namesIndex = std::ranges::count(indexNames, lowerCase(header.front().text)) > 0 ||
                            (!isValue(header.front()) && countsUp(std::span(header).subspan(1)));
    return header.size() == first.size() && (header.front().text.empty() || (numbered && namesIndex));
}

} // namespace

Index countOf(std::span<const Cell> cells, CellKind kind)
{
    return std::ranges::count(cells, kind, kindOf);
}

bool countsUp(std::span<const Cell> cells)
{
    Index next = !cells.empty() && cells.front().text == "0" ? 0 : 1;
    return cells.size() > 1 &&
           std::ranges::all_of(cells, [&](const Cell& cell) { return cell.text == std::to_string(next++); });
}

CellRow columnOf(CellRows rows, Index col)
{
    CellRow column;
    for (const CellRow& row : rows) {
        column.push_back(col < std::ssize(row) ? row[col] : Cell{});
    }
    return column;
}

Index countLabelColumns(const CellRow* header, CellRows data)
{
    Index labels = 0;
    while (labels + 1 < std::ssize(data.front()) && std::ranges::none_of(columnOf(data, labels), isValue)) {
        ++labels;
    }
    return labels == 0 && header && announcesLabels(*header, data) ? 1 : labels;
}

Index countCaptions(CellRows rows, Presence header)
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

} // namespace spamm
