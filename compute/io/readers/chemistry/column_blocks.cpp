// A matrix as PySCF, CP2K, ORCA and R print it: a few columns at a time, under a line of their numbers, and with
// labels in front of each row.

#include "compute/io/readers/chemistry/column_blocks.h"

#include "compute/io/read_limits.h"
#include "compute/io/readers/reader.h"
#include "compute/io/text/number_text.h"
#include "compute/sources/dense_source.h"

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

/// The rows below a heading.
Grid<double> readBlock(TextReader& reader, Index width)
{
    std::vector<double> values;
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
        for (const std::string_view word : std::span(words).subspan(labels)) {
            values.push_back(reader.numberOf(word));
        }
    }
    const Index rows = std::ssize(values) / width;
    return {rows, width, std::move(values)};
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
    input.requireWhole("a matrix in blocks of columns");
    TextReader reader(input.stream(), input.progress());
    for (std::size_t title = firstHeading(input.firstLines()).value_or(0); title > 0; --title) {
        reader.nextLine();
    }
    const Index firstLine = reader.lineNumber() + 1;
    auto source = std::make_shared<DenseSource>(input.name(), readColumnBlocks(reader));
    return {source,
            {input.message(fmt::format("the blocks of columns from line {} on were joined into {}×{}", firstLine,
                                       source->rows(), source->cols()))}};
}

} // namespace

Grid<double> readColumnBlocks(TextReader& reader)
{
    std::vector<Grid<double>> blocks;
    Interval columns;
    for (auto line = reader.peekLine(); line && !line->starts_with('$'); line = reader.peekLine()) {
        const std::optional<Interval> heading = headingOf(reader.nextLine().value_or(""));
        if (!heading || (!blocks.empty() && heading->first != columns.end())) {
            fail(reader, "this line does not number the next columns");
        }
        columns = {blocks.empty() ? heading->first : columns.first, columns.count + heading->count};
        blocks.push_back(readBlock(reader, heading->count));
        if (blocks.back().rows() != blocks.front().rows()) {
            fail(reader, fmt::format("the first has {} rows and the one that ends here {}", blocks.front().rows(),
                                     blocks.back().rows()));
        }
    }
    const Index rows = blocks.empty() ? 0 : blocks.front().rows();
    requireReadableShape(reader.stream().name(), rows, columns.count);
    Grid<double> matrix(rows, columns.count);
    for (Index row = 0; row < rows; ++row) {
        auto place = matrix.row(row).begin();
        for (const Grid<double>& block : blocks) {
            place = std::ranges::copy(block.row(row), place).out;
        }
    }
    return matrix;
}

const Reader columnBlocksReader{isColumnBlocks, readPrintedMatrix};

} // namespace spamm
