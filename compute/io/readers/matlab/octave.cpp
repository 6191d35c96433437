// What Octave's `save` writes by default: each variable is some lines of "# key: value", and then its numbers.

#include "compute/io/read_limits.h"
#include "compute/io/readers/matlab/matlab_arrays.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/sparse_entries.h"
#include "compute/io/text/number_text.h"
#include "compute/io/text/text_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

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

/// Up to the next variable. Calls take() with each so many of them.
void readNumbers(TextReader& reader, Index count, std::size_t atOnce,
                 const std::function<void(std::span<const double>)>& take)
{
    Index found = 0;
    std::vector<double> numbers;
    for (auto line = reader.peekLine(); line && !isKeyLine(*line) && found <= count; line = reader.peekLine()) {
        for (const std::string_view word : wordsOf(reader.nextLine().value_or(""))) {
            numbers.push_back(reader.numberOf(word));
            if (++found <= count && numbers.size() == atOnce) {
                take(numbers);
                numbers.clear();
            }
        }
    }
    if (found != count) {
        reader.fail(reader.lineNumber(), fmt::format("the variable declares {} numbers, but has {}", count,
                                                     found < count ? "fewer" : "more"));
    }
}

EntryList readEntries(Keys& keys, const ArraySlice& slice, TextReader& reader, const RowPart& part)
{
    EntryList entries;
    const auto add = [&](const SparseEntry& entry) {
        if (part.hasInTurn(entry.row)) {
            entries.add(entry);
        }
    };
    if (keys["type"].find("diagonal") != std::string::npos) {
        std::int32_t place = 0;
        readNumbers(reader, std::min(slice.rows(), slice.cols()), 1, [&](std::span<const double> value) {
            add({place, place, value[0]});
            ++place;
        });
        return entries;
    }
    const auto indexOf = [&](double number, Index limit) {
        if (number < 1 || number > static_cast<double>(limit) || number != std::floor(number)) {
            reader.fail(reader.lineNumber(), fmt::format("the index {} is outside the range 1 to {}", number, limit));
        }
        return static_cast<std::int32_t>(number - 1);
    };
    const Index count = countOf(keys["nnz"], reader);
    requireRoomToRead(reader.where(reader.lineNumber()),
                      static_cast<double>(count) / static_cast<double>(part.parts) * EntryList::bytesPerEntry);
    readNumbers(reader, 3 * count, 3, [&](std::span<const double> triplet) {
        add({indexOf(triplet[0], slice.rows()), indexOf(triplet[1], slice.cols()), triplet[2]});
    });
    return entries;
}

SourcePtr readVariable(Keys& keys, std::span<const Index> shape, const std::string& source, std::string_view subscript,
                       TextReader& reader, const Input& input)
{
    const auto isOfType = [&](std::string_view word) { return keys["type"].find(word) != std::string::npos; };
    if (isOfType("complex")) {
        reader.fail(reader.lineNumber(), complexRefusal);
    }
    if (isOfType("permutation")) {
        reader.fail(reader.lineNumber(), "save a full or sparse matrix in place of this variable");
    }
    const RowPart& part = input.options().part;
    const ArraySlice slice = sliceOf(source, shape, subscript, Stacking::EitherEnd);
    if (isOfType("sparse") || isOfType("diagonal")) {
        return matrixOfEntries(source, slice.rows(), slice.cols(), readEntries(keys, slice, reader, part),
                               input.progress());
    }
    const Index count = elementCountOf(shape);
    if (keys.contains("ndims")) { // These go column by column.
        SliceValues values(source, shape, subscript, part);
        readNumbers(reader, count, 1, std::bind_front(&SliceValues::append, &values));
        return std::move(values).matrix(input.progress());
    }
    requireRoomToRead(source, static_cast<double>(ceilDiv(count, part.parts)) * ArrayValues::bytesPerEntry);
    ArrayValues values({.lineLength = slice.cols()}, part);
    values.reserve(count);
    readNumbers(reader, count, slice.cols(), std::bind_front(&ArrayValues::append, &values));
    return std::move(values).matrix(source, input.progress());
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
            choice.offer({keys["name"], shape, Stacking::EitherEnd},
                         [&](const std::string& source, std::string_view subscript) {
                             return OpenedSource{readVariable(keys, shape, source, subscript, reader, input), {}};
                         });
        }
    }
    return choice.result();
}

} // namespace

const Reader octaveReader{isOctaveText, readOctaveText, Reader::Holds::NamedMatrices};

} // namespace spamm
