#include "compute/io/text/table_layout.h"

#include "compute/io/text/number_text.h"
#include "compute/io/text/table_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace spamm {
namespace {

using Presence = ReadOptions::Presence;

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
            const CellRow row = cellsOf(std::string_view(line.text).substr(0, 4096), separator);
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

void noteDoubts(TableLayout& layout, CellRows data, const ReadOptions& options)
{
    const std::span<const Cell> firstRow = std::span(data.front()).subspan(layout.labelColumns);
    if (options.header == Presence::Detect && layout.captionLines == 0 && data.size() > 1 && countsUp(firstRow) &&
        firstRow.front().text == "0") {
        layout.notes.emplace_back("the first row counts up from 0, and was read as data rather than as a header");
    }
    if (options.rowLabels == Presence::Detect && layout.labelColumns == 0 && data.size() > 2 && firstRow.size() > 1 &&
        countsUp(columnOf(data, 0))) {
        layout.notes.emplace_back("the first column counts up, and was read as data rather than as row labels");
    }
}

} // namespace

TableLayout detectLayout(std::span<const NumberedLine> lines, const ReadOptions& options)
{
    TableLayout layout;
    layout.separator = options.separator ? *options.separator : likeliestSeparator(lines);
    std::vector<CellRow> rows;
    for (const NumberedLine& line : lines) {
        rows.push_back(cellsOf(line.text, layout.separator));
        rows.back().resize(std::max(rows.back().size(), std::size_t{1}));
    }

    layout.captionLines = countCaptions(rows, options.header);
    const CellRows data = CellRows(rows).subspan(layout.captionLines);
    if (data.empty()) {
        return layout;
    }
    const CellRow* header = layout.captionLines > 0 ? &rows[layout.captionLines - 1] : nullptr;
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
