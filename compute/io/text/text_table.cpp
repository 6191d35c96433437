#include "compute/io/text/text_table.h"

#include "compute/io/text/number_text.h"
#include "compute/io/text/table_cells.h"
#include "compute/io/text/table_layout.h"
#include "compute/io/text/text_reader.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {
namespace {

/// What some rows show about the decimal mark. It takes the whole file to tell whether 1,204 is 1.204.
struct MarkEvidence {
    bool point = false;
    bool certainComma = false; ///< One that cannot group thousands.
    std::string commaExample;

    // Gathered only where a decimal comma was asked for.
    bool certainPoint = false;
    std::string pointExample;
};

struct TableRows {
    std::vector<double> values;
    MarkEvidence marks;
};

bool mayGroupThousands(std::string_view number, char mark)
{
    number.remove_prefix(number.starts_with('-') ? 1 : 0);
    const std::size_t place = number.find(mark);
    return place >= 1 && place <= 3 && number.size() == place + 4 && number.front() != '0' &&
           number.find_first_not_of("0123456789,.") == std::string_view::npos;
}

void examinePoints(std::string_view line, const TableLayout& layout, MarkEvidence& marks)
{
    const std::vector<Cell> cells = cellsOf(line, layout.separator);
    for (const Cell& cell : std::span(cells).subspan(std::min(layout.labelColumns, std::ssize(cells)))) {
        if (cell.text.find('.') != std::string_view::npos) {
            marks.certainPoint = marks.certainPoint || !mayGroupThousands(cell.text, '.');
            marks.pointExample = cell.text;
        }
    }
}

bool holdsNothing(std::string_view line)
{
    return line.find_first_not_of(" \t\r,;|\"") == std::string_view::npos || isTableComment(line);
}

double valueOf(const Cell& cell, Index column, MarkEvidence& marks)
{
    const std::optional<double> number = numberIn(cell);
    if (!number || !std::isfinite(*number)) {
        throw LineError(fmt::format("column {}: {}", column, numberProblem(cell.text)));
    }
    if (cell.text.find(',') != std::string_view::npos) {
        marks.certainComma = marks.certainComma || !mayGroupThousands(cell.text, ',');
        if (marks.commaExample.empty()) {
            marks.commaExample = cell.text;
        }
    }
    return *number;
}

/// Returns the number of values.
Index appendRow(std::string_view line, const TableLayout& layout, TableRows& rows)
{
    CellCursor cursor(line, layout.separator);
    for (Index label = 0; label < layout.labelColumns; ++label) {
        cursor.take();
    }
    rows.marks.point = rows.marks.point || cursor.rest().find('.') != std::string_view::npos;
    Index count = 0;
    for (double value = 0.0; !cursor.atEnd(); ++count) {
        if (!cursor.takePlainNumber(value)) {
            const Cell cell = cursor.take();
            if (cell.text.empty() && cellsOf(cursor.rest(), layout.separator).empty()) {
                break;
            }
            value = valueOf(cell, layout.labelColumns + count + 1, rows.marks);
        }
        rows.values.push_back(value);
    }
    return count;
}

std::vector<NumberedLine> readFirstLines(TextReader& reader, Index skipLines)
{
    constexpr Index fewestLines = 8;
    constexpr Index mostLines = 64;
    constexpr Index enoughBytes = Index{64} << 10;
    std::vector<NumberedLine> lines;
    for (Index bytes = 0; std::ssize(lines) < (bytes < enoughBytes ? mostLines : fewestLines);) {
        const std::optional<std::string_view> line = reader.nextLine();
        if (!line) {
            break;
        }
        if (reader.lineNumber() > skipLines && !holdsNothing(*line)) {
            lines.push_back({reader.lineNumber(), std::string(*line)});
            bytes += std::ssize(*line);
        }
    }
    return lines;
}

void merge(const MarkEvidence& part, MarkEvidence& all)
{
    all.point = all.point || part.point;
    all.certainComma = all.certainComma || part.certainComma;
    all.certainPoint = all.certainPoint || part.certainPoint;
    if (all.pointExample.empty()) {
        all.pointExample = part.pointExample;
    }
    if (all.commaExample.empty()) {
        all.commaExample = part.commaExample;
    }
}

void requireClearCommas(const MarkEvidence& marks, bool commaExpected, std::string_view name)
{
    if (marks.point) {
        throw InputError(fmt::format("{}: some numbers have a point and others a comma, such as {}; save the file with "
                                     "one decimal mark and no thousands separators",
                                     name, excerpt(marks.commaExample)));
    }
    if (!marks.certainComma && !commaExpected) {
        throw InputError(fmt::format("{}: the comma in {} may mark decimals or thousands; ask for a decimal comma, or "
                                     "save the file without thousands separators",
                                     name, excerpt(marks.commaExample)));
    }
}

} // namespace

std::vector<std::string> readTextTable(ByteStream& stream, const ReadOptions& options, const Progress& progress,
                                       const RowsSink& sink)
{
    TextReader reader(stream, progress);
    const std::vector<NumberedLine> firstLines = readFirstLines(reader, options.skipLines);
    TableLayout layout = firstLines.empty() ? TableLayout{} : detectLayout(firstLines, options);
    const auto dataLines = std::span(firstLines).subspan(layout.captionLines);
    if (dataLines.empty()) {
        throw InputError(fmt::format("{}: there are no numbers up to line {}", stream.name(), reader.lineNumber()));
    }

    TableRows all;
    std::optional<Index> width = layout.namedColumns;
    const Index widthLine = firstLines[layout.captionLines - (width ? 1 : 0)].number;
    const auto parseLine = [&](std::string_view line, TableRows& rows) {
        if (holdsNothing(line)) {
            return;
        }
        const Index count = appendRow(line, layout, rows);
        if (options.decimalComma && rows.marks.point && !rows.marks.certainPoint) {
            examinePoints(line, layout, rows.marks);
        }
        if (!width) {
            width = count;
        } else if (count != *width) {
            throw LineError(fmt::format("expected {} values, as in line {}, but found {}", *width, widthLine, count));
        }
    };
    for (const NumberedLine& line : dataLines) {
        try {
            parseLine(line.text, all);
        } catch (const LineError& error) {
            reader.fail(line.number, error.what());
        }
    }
    const Index cols = width.value_or(0);
    const auto handOn = [&](std::vector<double>& values) {
        if (!values.empty()) {
            sink(values, cols);
            values.clear();
        }
    };
    handOn(all.values);
    reader.parseRest<TableRows>(parseLine, [&](TableRows& part) {
        handOn(part.values);
        merge(part.marks, all.marks);
    });

    if (!all.marks.pointExample.empty() && !all.marks.certainPoint) {
        throw InputError(fmt::format("{}: with a decimal comma, the point in {} would group thousands; save the file "
                                     "without thousands separators, or do not ask for a decimal comma",
                                     stream.name(), excerpt(all.marks.pointExample)));
    }
    if (!all.marks.commaExample.empty()) {
        requireClearCommas(all.marks, options.decimalComma || layout.separator == ';', stream.name());
        layout.notes.push_back(fmt::format("commas were taken as decimal marks: {}", excerpt(all.marks.commaExample)));
    }
    for (std::string& note : layout.notes) {
        note = fmt::format("{}: {}", stream.name(), note);
    }
    return std::move(layout.notes);
}

} // namespace spamm
