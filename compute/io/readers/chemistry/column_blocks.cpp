// A matrix as PySCF, CP2K, ORCA and R print it: a few columns at a time, under a line of their numbers, and with
// labels in front of each row.

#include "compute/io/readers/chemistry/column_blocks.h"

#include "compute/io/array_values.h"
#include "compute/io/read_limits.h"
#include "compute/io/text/number_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm {
namespace {

/// The columns that a line such as "5 6 7", "#5 #6 #7" or "[,5] [,6] [,7]" announces.
std::optional<Interval> headingOf(std::string_view line)
{
    std::optional<Interval> columns;
    for (std::string_view word = takeWord(line); !word.empty() && word != "\\"; word = takeWord(line)) {
        word.remove_prefix(word.starts_with('#') ? 1 : 0);
        if (word.starts_with("[,") && word.ends_with(']')) {
            word = word.substr(2, word.size() - 3);
        }
        const std::optional<Index> number = parseCount(word);
        if (!number || (columns && *number != columns->end())) {
            return std::nullopt;
        }
        columns = columns ? Interval{columns->first, columns->count + 1} : Interval{*number, 1};
    }
    return columns;
}

/// Unlike the number of a row or of an atom.
bool isValue(std::string_view word)
{
    return word.find_first_of(".eE") != std::string_view::npos && parseNumber(word);
}

bool isLabelledRow(std::string_view line)
{
    const std::vector<std::string_view> words = wordsOf(line);
    return words.size() > 1 && !isValue(words.front()) && std::ranges::any_of(words, isValue);
}

[[noreturn]] void fail(const TextReader& reader, std::string_view cause)
{
    reader.fail(reader.lineNumber(), fmt::format("the matrix is printed in blocks of columns, but {}; keep one whole "
                                                 "matrix in the file, or save it with a line for each row",
                                                 cause));
}

/// What stands below a heading.
struct PrintedBlock {
    Index width = 0;
    Index rows = 0;
    std::vector<double> own = {}; ///< The rows of a part's turns.
};

PrintedBlock readBlock(TextReader& reader, Index width, const RowPart& part)
{
    PrintedBlock block{width};
    for (auto line = reader.peekLine(); line && !headingOf(*line) && !line->starts_with('$');
         line = reader.peekLine()) {
        const std::vector<std::string_view> words = wordsOf(reader.nextLine().value_or(""));
        if (words.empty()) {
            continue;
        }
        const Index labels = std::ranges::find_if(words, isValue) - words.begin();
        if (labels == 0 || std::ssize(words) - labels != width) {
            fail(reader, fmt::format("this line is not a label and {} values", width));
        }
        if (part.hasInTurn(block.rows++)) {
            for (const std::string_view word : std::span(words).subspan(labels)) {
                block.own.push_back(reader.numberOf(word));
            }
        }
    }
    return block;
}

/// The place of the first heading, if only titles come before it and a row follows it.
std::optional<std::size_t> firstHeading(std::span<const std::string_view> lines)
{
    const auto heading = std::ranges::find_if(lines, [](std::string_view line) {
        const std::optional<Interval> columns = headingOf(line);
        return columns && columns->first <= 1 && columns->count > 1;
    });
    if (heading == lines.end()) {
        return std::nullopt;
    }
    const auto row = std::find_if_not(heading + 1, lines.end(), std::mem_fn(&std::string_view::empty));
    return row != lines.end() && isLabelledRow(*row) ? std::optional(heading - lines.begin()) : std::nullopt;
}

/// One block under bare numbers is an ordinary table, so it takes a second heading, or the marks of PySCF or R.
bool isColumnBlocks(const Input& input)
{
    const std::vector<std::string_view> lines = input.firstLines();
    const std::optional<std::size_t> first = firstHeading(lines);
    if (!first || input.options().format != ReadOptions::Format::Detect) {
        return false;
    }
    const Index next = headingOf(lines[*first]).value_or(Interval{}).end();
    return !isDigit(lines[*first].front()) ||
           std::ranges::any_of(wordsOf(input.stream().peek(Index{8} << 20), "\r\n"), [&](std::string_view line) {
               const std::optional<Interval> columns = headingOf(line);
               return columns && columns->first == next;
           });
}

OpenedSource readPrintedMatrix(const Input& input)
{
    TextReader reader(input.stream(), input.progress());
    for (std::size_t title = firstHeading(input.firstLines()).value_or(0); title > 0; --title) {
        reader.nextLine();
    }
    const Index firstLine = reader.lineNumber() + 1;
    const SourcePtr source = readColumnBlocks(reader, input.name(), input);
    return {source,
            {input.message(fmt::format("the blocks of columns from line {} on were joined into {}×{}", firstLine,
                                       source->rows(), source->cols()))}};
}

} // namespace

SourcePtr readColumnBlocks(TextReader& reader, const std::string& name, const Input& input)
{
    const RowPart& part = input.options().part;
    std::vector<PrintedBlock> blocks;
    Interval columns;
    for (auto line = reader.peekLine(); line && !line->starts_with('$'); line = reader.peekLine()) {
        const std::optional<Interval> heading = headingOf(reader.nextLine().value_or(""));
        if (!heading || (!blocks.empty() && heading->first != columns.end())) {
            fail(reader, "this line does not number the next columns");
        }
        columns = {blocks.empty() ? heading->first : columns.first, columns.count + heading->count};
        blocks.push_back(readBlock(reader, heading->count, part));
        if (blocks.back().rows != blocks.front().rows) {
            fail(reader, fmt::format("the first has {} rows and the one that ends here {}", blocks.front().rows,
                                     blocks.back().rows));
        }
    }
    const Index rows = blocks.empty() ? 0 : blocks.front().rows;
    requireReadableShape(reader.stream().name(), rows, columns.count);
    ArrayValues values({.lineLength = columns.count}, part);
    values.reserve(rows * columns.count);
    for (Index row = 0, own = 0; row < rows; own += part.hasInTurn(row++) ? 1 : 0) {
        for (const PrintedBlock& block : blocks) {
            for (Index col = 0; col < block.width; ++col) {
                values.add(part.hasInTurn(row) ? block.own[own * block.width + col] : 0.0);
            }
        }
    }
    return std::move(values).matrix(name, input.progress());
}

const Reader columnBlocksReader{isColumnBlocks, readPrintedMatrix};

} // namespace spamm
