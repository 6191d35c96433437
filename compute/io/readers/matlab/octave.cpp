// What Octave's `save` writes by default: each variable is some lines of "# key: value", and then its numbers.

#include "compute/io/read_limits.h"
#include "compute/io/readers/matlab/matlab_arrays.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/sparse_entries.h"
#include "compute/io/text/number_text.h"
#include "compute/io/text/text_reader.h"
#include "compute/sources/dense_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace spamm {
namespace {

using Keys = std::map<std::string, std::string, std::less<>>;

bool isKeyLine(std::string_view line)
{
    return line.starts_with("# ") || line.starts_with("% ");
}

bool hasKey(std::string_view line, std::string_view key)
{
    return isKeyLine(line) && line.substr(2).starts_with(key);
}

/// From the line of a variable's name up to its numbers.
Keys readKeys(TextReader& reader)
{
    Keys keys;
    for (auto line = reader.peekLine(); line && isKeyLine(*line); line = reader.peekLine()) {
        if (!keys.empty() && hasKey(*line, "name:")) {
            break;
        }
        if (const std::size_t colon = line->find(':'); colon != std::string_view::npos) {
            keys.emplace(line->substr(2, colon - 2), trimmed(line->substr(colon + 1)));
        }
        reader.nextLine();
    }
    return keys;
}

Index countOf(std::string_view text, const TextReader& reader)
{
    const std::optional<Index> count = parseCount(text);
    if (!count) {
        reader.fail(reader.lineNumber(), fmt::format("expected a size of the variable, but found {}", excerpt(text)));
    }
    return *count;
}

std::vector<Index> readShape(Keys& keys, TextReader& reader)
{
    if (keys.contains("size")) {
        return {countOf(keys["size"], reader), countOf(keys["size"], reader)};
    }
    if (!keys.contains("ndims")) {
        return {countOf(keys["rows"], reader), countOf(keys["columns"], reader)};
    }
    std::vector<Index> shape;
    for (const std::string_view word : wordsOf(reader.nextLine().value_or(""))) {
        shape.push_back(countOf(word, reader));
    }
    return shape;
}

/// Up to the next variable.
std::vector<double> readNumbers(TextReader& reader, Index count)
{
    requireRoomToRead(reader.where(reader.lineNumber()), 2.0 * static_cast<double>(count) * sizeof(double));
    std::vector<double> numbers;
    for (auto line = reader.peekLine(); line && !isKeyLine(*line) && std::ssize(numbers) <= count;
         line = reader.peekLine()) {
        for (const std::string_view word : wordsOf(reader.nextLine().value_or(""))) {
            numbers.push_back(reader.numberOf(word));
        }
    }
    if (std::ssize(numbers) != count) {
        reader.fail(reader.lineNumber(), fmt::format("the variable declares {} numbers, but has {}", count,
                                                     std::ssize(numbers) < count ? "fewer" : "more"));
    }
    return numbers;
}

EntryList readTriplets(TextReader& reader, Index count, Index rows, Index cols)
{
    const std::vector<double> numbers = readNumbers(reader, 3 * count);
    const auto indexOf = [&](double number, Index limit) {
        if (number < 1 || number > static_cast<double>(limit) || number != std::floor(number)) {
            reader.fail(reader.lineNumber(),
                        fmt::format("the variable above has the index {}, outside the range 1 to {}", number, limit));
        }
        return static_cast<std::int32_t>(number - 1);
    };
    EntryList entries;
    for (std::size_t at = 0; at < numbers.size(); at += 3) {
        entries.add({indexOf(numbers[at], rows), indexOf(numbers[at + 1], cols), numbers[at + 2]});
    }
    return entries;
}

SourcePtr readVariable(Keys& keys, std::span<const Index> shape, const std::string& source, std::string_view subscript,
                       TextReader& reader, const Progress& progress)
{
    const auto isOfType = [&](std::string_view word) { return keys["type"].find(word) != std::string::npos; };
    if (isOfType("complex")) {
        reader.fail(reader.lineNumber(), complexRefusal);
    }
    if (isOfType("permutation")) {
        reader.fail(reader.lineNumber(), "save a full or sparse matrix in place of this variable");
    }
    const ArraySlice slice = sliceOf(source, shape, subscript, Stacking::EitherEnd);
    const Index rows = slice.rows();
    const Index cols = slice.cols();
    EntryList entries;
    if (isOfType("sparse")) {
        entries = readTriplets(reader, countOf(keys["nnz"], reader), rows, cols);
    } else if (isOfType("diagonal")) {
        for (const double value : readNumbers(reader, std::min(rows, cols))) {
            const auto place = static_cast<std::int32_t>(entries.size());
            entries.add({place, place, value});
        }
    } else if (keys.contains("ndims")) { // These go column by column.
        const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
        const std::vector<double> all = readNumbers(reader, static_cast<Index>(std::min(count, 0x1p62)));
        return matrixOfColumns(slice, columnsOf(slice, shape, all.data()), source);
    } else {
        return std::make_shared<DenseSource>(source, Grid<double>(rows, cols, readNumbers(reader, rows * cols)));
    }
    return matrixOfEntries(source, rows, cols, std::move(entries), progress);
}

bool isOctaveText(const Input& input)
{
    const std::vector<std::string_view> lines = input.firstLines();
    return std::ranges::adjacent_find(lines, [](std::string_view line, std::string_view next) {
               return hasKey(line, "name:") && hasKey(next, "type:");
           }) != lines.end();
}

OpenedSource readOctaveText(const Input& input)
{
    input.requireWhole("Octave's text");
    TextReader reader(input.stream(), input.progress());
    OnePassChoice choice(input);
    while (const std::optional<std::string_view> line = reader.peekLine()) {
        if (!hasKey(*line, "name:")) {
            reader.nextLine();
            continue;
        }
        Keys keys = readKeys(reader);
        if (keys["type"].ends_with("matrix") && keys["type"] != "null_matrix") {
            const std::vector<Index> shape = readShape(keys, reader);
            choice.offer(
                {keys["name"], shape, Stacking::EitherEnd}, [&](const std::string& source, std::string_view subscript) {
                    return OpenedSource{readVariable(keys, shape, source, subscript, reader, input.progress()), {}};
                });
        }
    }
    return choice.result();
}

} // namespace

const Reader octaveReader{isOctaveText, readOctaveText, Reader::Holds::NamedMatrices};

} // namespace spamm
