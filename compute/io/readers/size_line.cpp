// A table below a line that gives "rows columns", or "n" for a square one.

#include "compute/io/readers/size_line.h"

#include "compute/io/number_text.h"
#include "compute/io/read_limits.h"
#include "compute/io/readers/triplets.h"
#include "compute/io/table_cells.h"
#include "compute/matrix/dense_source.h"

#include <fmt/core.h>

namespace spamm {
namespace {

struct SizeLine {
    Index number = 0;
    std::vector<Index> sizes;
};

std::optional<SizeLine> findSizeLine(const Input& input)
{
    const std::vector<std::string_view> lines = input.firstLines();
    std::optional<SizeLine> found;
    for (Index line = input.options().skipLines; line < std::ssize(lines); ++line) {
        const std::vector<std::string_view> words = wordsOf(lines[line], " \t,;|\"");
        if (words.empty() || isTableComment(lines[line])) {
            continue;
        }
        if (found) {
            // Decimal commas split into words too, so the cells are counted under each other separator as well.
            const auto fits = [&](char separator) {
                return found->sizes.size() > 1 && cellsOf(lines[line], separator).size() == found->sizes.size();
            };
            return words.size() == found->sizes.size() || fits(';') || fits('\t') || fits(' ') ? std::nullopt : found;
        }
        const std::optional<Index> rows = parseCount(words.front());
        const std::optional<Index> cols = parseCount(words.back());
        if (rows && cols && words.size() <= 2) {
            found = {line + 1, words.size() == 1 ? std::vector{*rows} : std::vector{*rows, *cols}};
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
    auto [sizes, table] = readBelowSizeLine(input);
    if (table.cells.rows() != sizes.front() || table.cells.cols() != sizes.back()) {
        refuseTriplets(input, table.cells);
        input.fail(fmt::format("the first line of numbers declares {}×{}, but {} rows of {} values follow; if it is no "
                               "size, its row is too short, or it must be passed over with --skip-lines",
                               sizes.front(), sizes.back(), table.cells.rows(), table.cells.cols()));
    }
    requireReadableShape(input.name(), table.cells.rows(), table.cells.cols());
    return {std::make_shared<DenseSource>(input.name(), std::move(table.cells)), std::move(table.notes)};
}

} // namespace

SizedTable readBelowSizeLine(const Input& input)
{
    const std::optional<SizeLine> line = findSizeLine(input);
    ReadOptions options = input.options();
    options.skipLines = line ? line->number : options.skipLines;
    SizedTable sized{{}, readTextTable(input.stream(), options, input.progress())};
    if (line) {
        sized.sizes = line->sizes;
        sized.table.notes.push_back(input.message(fmt::format("line {} was taken as the size", line->number)));
    }
    return sized;
}

const Reader sizedTableReader{hasSizeLine, readSizedTable};

} // namespace spamm
