// MATLAB's .mat of version 4: each variable is five words, its name and its numbers.

#include "compute/io/read_limits.h"
#include "compute/io/readers/matlab/matlab_variables.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/writers/matrix_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace spamm {
namespace {

/// A sparse variable is a table of rows, columns and values, whose last line has its size.
SourcePtr readTableOfEntries(MatlabBytes& bytes, const StoredNumbers& column, const std::string& source)
{
    const auto readSide = [&] {
        double side = 0.0;
        bytes.forEachRun({column.type, 1}, [&](Index, std::span<const double> last) { side = last.front(); });
        bytes.require(isIndex(side));
        return static_cast<Index>(side);
    };
    bytes.require(column.count > 0);
    const StoredNumbers listed{column.type, column.count - 1};
    ListedEntries entries(bytes, listed, 1, source);
    const Index rows = readSide();
    entries.readColumns(listed);
    const Index cols = readSide();
    requireReadableShape(source, rows, cols);
    entries.readValues(listed);
    return std::move(entries).matrix(rows, cols);
}

void offerNext(MatlabBytes& bytes, OnePassChoice& choice)
{
    // The thousands of the first word give the byte order, its tens the type, and its units the kind of array.
    constexpr std::array<std::string_view, 6> types{"f8", "f4", "i4", "i2", "u2", "u1"};
    constexpr Index full = 0;
    constexpr Index sparse = 2;
    const Index code = bytes.word();
    const std::vector<Index> shape{bytes.word(), bytes.word()};
    const Index parts = bytes.word() == 0 ? 1 : 2;
    const std::string name = bytes.text(bytes.word());
    bytes.require(code < 2000 && code % 1000 / 10 < std::ssize(types) && code % 10 <= sparse);
    const std::string_view type = types[code % 1000 / 10];
    const double size = static_cast<double>(shape[0]) * static_cast<double>(shape[1] * parts * bytes.bytesOf(type));
    bytes.requireRoomFor(size);
    const Index end = bytes.position() + static_cast<Index>(size);

    const bool isSparse = code % 10 == sparse;
    const auto read = [&](const std::string& source, std::string_view subscript) {
        if (parts == 2 || (isSparse && shape[1] == 4)) {
            throw InputError(fmt::format("{}: {}", source, complexRefusal));
        }
        if (!isSparse) {
            return OpenedSource{readFullVariable(bytes, {type, shape[0] * shape[1]}, shape, source, subscript), {}};
        }
        refuseSubscript(source, subscript);
        bytes.require(shape[1] == 3);
        return OpenedSource{readTableOfEntries(bytes, {type, shape[0]}, source), {}};
    };
    if (isSparse || code % 10 == full) {
        choice.offer({name.substr(0, name.find('\0')), isSparse ? std::nullopt : std::optional(shape)}, read);
    }
    bytes.skipTo(end);
}

/// It has no signature, but starts with a small number in four bytes.
bool isMatlab4(const Input& input)
{
    return extensionOfContents(input.name()) == ".mat" && std::ranges::count(input.start().substr(0, 4), '\0') >= 2;
}

OpenedSource readMatlab4(const Input& input)
{
    const bool isBigEndian = input.start().starts_with(std::string_view("\0\0\3", 3)) ||
                             input.start().starts_with(std::string_view("\0\0\4", 3));
    MatlabBytes file(input, input.stream(), isBigEndian ? std::endian::big : std::endian::little);
    OnePassChoice choice(input);
    while (!file.atEnd()) {
        offerNext(file, choice);
    }
    return choice.result();
}

} // namespace

const Reader matlab4Reader{isMatlab4, readMatlab4, Reader::Holds::NamedMatrices};

} // namespace spamm
