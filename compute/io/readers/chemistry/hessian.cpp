// The $hessian group of Turbomole, xtb and ORCA.

#include "compute/io/array_values.h"
#include "compute/io/readers/chemistry/column_blocks.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/text/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// The name of the group that the line opens, if that is a Hessian. Turbomole keeps the unprojected one beside it.
std::optional<std::string> hessianOpenedBy(std::string_view line)
{
    const std::string word = lowerCase(takeWord(line));
    return word == "$hessian" || word == "$nprhessian" ? std::optional(word.substr(1)) : std::nullopt;
}

/// Turbomole starts each line with the numbers of the row and of the line, which run together or turn to stars as
/// they grow. Unlike the values they have no point.
void appendValues(std::string_view line, const TextReader& reader, ArrayValues& values)
{
    const std::vector<std::string_view> words = wordsOf(line);
    std::size_t first = 0;
    while (first < 2 && first + 1 < words.size() && words[first].size() <= 8 &&
           words[first].find_first_not_of("0123456789*") == std::string_view::npos) {
        ++first;
    }
    for (const std::string_view word : std::span(words).subspan(first)) {
        values.add(reader.numberOf(word));
    }
}

/// Row by row, with a few values on each line.
ArrayValues readWrappedRows(TextReader& reader, const ReadOptions& options)
{
    ArrayValues values(options.foundOrder.value_or(ArrayOrder()), options.part);
    Index firstLineValues = 0;
    Index firstRowEnd = 0; // Where a line is first left short.
    for (auto line = reader.peekLine(); line && !trimmed(*line).starts_with('$'); line = reader.peekLine()) {
        const Index before = values.size();
        if (const std::string_view text = trimmed(reader.nextLine().value_or("")); !text.starts_with('#')) {
            appendValues(text, reader, values);
        }
        const Index added = values.size() - before;
        firstLineValues = before == 0 ? added : firstLineValues;
        if (firstRowEnd == 0 && added > 0 && added < firstLineValues) {
            firstRowEnd = values.size();
        }
    }
    const Index count = values.size();
    const Index size = std::llround(std::sqrt(count));
    if (count == 0 || size * size != count || (firstRowEnd != 0 && firstRowEnd != size && firstRowEnd != count)) {
        reader.fail(reader.lineNumber(),
                    fmt::format("the Hessian ends after {} values, which do not make a square matrix", count));
    }
    values.settle({.lineLength = size});
    return values;
}

SourcePtr readGroup(TextReader& reader, const std::string& name, const Input& input)
{
    // ORCA gives the size, and then blocks of columns.
    const std::optional<Index> size = parseCount(trimmed(reader.peekLine().value_or("")));
    if (!size) {
        return readWrappedRows(reader, input.options()).matrix(name, input.progress());
    }
    reader.nextLine();
    SourcePtr matrix = readColumnBlocks(reader, name, input);
    if (matrix->rows() != *size || matrix->cols() != *size) {
        reader.fail(reader.lineNumber(), fmt::format("the Hessian declares {} rows and columns, but is {}×{}", *size,
                                                     matrix->rows(), matrix->cols()));
    }
    return matrix;
}

bool hasHessian(const Input& input)
{
    return std::ranges::any_of(input.firstLines(),
                               [](std::string_view line) { return hessianOpenedBy(line).has_value(); });
}

OpenedSource readHessian(const Input& input)
{
    TextReader reader(input.stream(), input.progress());
    OnePassChoice choice(input);
    while (const std::optional<std::string_view> line = reader.nextLine()) {
        if (const std::optional<std::string> name = hessianOpenedBy(*line)) {
            choice.offer({*name}, [&](const std::string& source, std::string_view subscript) {
                const std::string& where = input.choice().empty() ? input.name() : source;
                refuseSubscript(where, subscript);
                return OpenedSource{readGroup(reader, where, input), {}};
            });
        }
    }
    return choice.result();
}

} // namespace

const Reader hessianReader{hasHessian, readHessian, Reader::Holds::NamedMatrices};

} // namespace spamm
