// A table below a line that gives "rows columns", or "n" for a square one.

#include "compute/io/readers/size_line.h"

#include "compute/io/read_limits.h"
#include "compute/io/readers/number_table.h"
#include "compute/io/text/number_text.h"
#include "compute/io/text/table_cells.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm {
namespace {

std::vector<std::string_view> wordsOfRow(std::string_view line)
{
    return wordsOf(line, " \t,;|\"");
}

/// Empty unless the line is one or two positive whole numbers, with no empty cell before them.
std::vector<Index> sizesIn(std::string_view line)
{
    const std::vector<std::string_view> words = wordsOfRow(line);
    const auto hasGap = [&](char separator) { return cellsOf(line, separator).size() > words.size(); };
    if (words.size() > 2 || std::ranges::any_of(std::string_view(",;\t|"), hasGap)) {
        return {};
    }
    std::vector<Index> sizes;
    for (const std::string_view word : words) {
        if (sizes.emplace_back(parseCount(word).value_or(0)) == 0) {
            return {};
        }
    }
    return sizes;
}

/// Whether the numbers are a row like the one below them, or the header "1 2" above a labelled one.
bool belongsToTable(const std::vector<Index>& numbers, std::string_view below)
{
    const std::size_t words = wordsOfRow(below).size();
    // A decimal comma splits a cell into two words.
    const auto hasTwoCells = [&](char separator) { return cellsOf(below, separator).size() == 2; };
    return words == numbers.size() || (words == 3 && numbers == std::vector<Index>{1, 2}) ||
           (numbers.size() == 2 && std::ranges::any_of(std::string_view(",;\t|"), hasTwoCells)) ||
           (numbers.size() == 2 && wordsOf(below).size() == 2 && below.find(", ") == std::string_view::npos);
}

std::optional<SizeLine> findSizeLine(const Input& input)
{
    const std::vector<std::string_view> lines = input.firstLines();
    std::optional<SizeLine> found;
    for (Index line = input.options().skipLines; line < std::ssize(lines); ++line) {
        const std::vector<std::string_view> words = wordsOfRow(lines[line]);
        if (words.empty() || isTableComment(lines[line])) {
            continue;
        }
        if (found) {
            return belongsToTable(found->sizes, lines[line]) ? std::nullopt : found;
        }
        if (std::vector<Index> sizes = sizesIn(lines[line]); !sizes.empty()) {
            found = {line + 1, std::move(sizes)};
        } else if (parseNumber(words.front()) || parseNumber(words.back())) {
            return std::nullopt; // Not a title either.
        }
    }
    return std::nullopt;
}

bool hasSizeLine(const Input& input)
{
    const ReadOptions& options = input.options();
    return options.format == ReadOptions::Format::Detect && options.header == ReadOptions::Presence::Detect &&
           !options.separator && !options.decimalComma && findSizeLine(input);
}

OpenedSource readSizedTable(const Input& input)
{
    const SizeLine line = sizeLineOf(input);
    const std::vector<Index>& sizes = line.sizes;
    NumberTable table(input, line.optionsBelow);
    table.note(line.note);
    const Index rows = table.survey().rows();
    const Index cols = table.survey().cols();
    if (rows == sizes.front() && cols == sizes.back()) {
        return std::move(table).rows();
    }
    table.refuseTriplets();
    if (const Index n = sizes.front(); n == sizes.back() && n <= maxFileSide && n * n == rows * cols) {
        return std::move(table).flattened(n, 0);
    }
    input.fail(fmt::format("the first line of numbers declares {}×{}, but {} rows of {} values follow; if it is no "
                           "size, its row is too short, or it must be passed over with --skip-lines",
                           sizes.front(), sizes.back(), rows, cols));
}

} // namespace

SizeLine sizeLineOf(const Input& input)
{
    SizeLine line = findSizeLine(input).value_or(SizeLine());
    line.optionsBelow = input.options();
    if (!line.sizes.empty()) {
        line.optionsBelow.skipLines = line.number;
        line.note = fmt::format("line {} was taken as the size", line.number);
    }
    return line;
}

const Reader sizedTableReader{hasSizeLine, readSizedTable};

} // namespace spamm
