// The hamsqr1.dat and oversqr.dat of DFTB+: the size, and then a square matrix for each k-point.

#include "compute/io/array_values.h"
#include "compute/io/read_limits.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/text/number_text.h"
#include "compute/io/text/text_reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm {
namespace {

bool isHeading(std::string_view line, std::string_view word)
{
    return trimmed(line).starts_with('#') && line.find(word) != std::string_view::npos;
}

/// Leaves out empty lines.
std::vector<std::string_view> nextWords(TextReader& reader)
{
    while (const std::optional<std::string_view> line = reader.nextLine()) {
        if (!trimmed(*line).empty()) {
            return wordsOf(*line);
        }
    }
    return {};
}

/// Passes over the lines up to and including the heading. False if there is none.
bool findHeading(TextReader& reader, std::string_view word)
{
    while (const std::optional<std::string_view> line = reader.nextLine()) {
        if (isHeading(*line, word)) {
            return true;
        }
    }
    return false;
}

Index readSize(TextReader& reader)
{
    findHeading(reader, "NALLORB");
    const std::vector<std::string_view> words = nextWords(reader);
    const std::optional<Index> size = words.size() > 1 ? parseCount(words[1]) : std::nullopt;
    if (!size || (words[0] != "T" && words[0] != "F")) {
        reader.fail(reader.lineNumber(), "expected T or F and the number of orbitals, as DFTB+ writes them");
    }
    if (words[0] == "F") {
        reader.fail(reader.lineNumber(), "the matrices are complex; only real ones are read, which DFTB+ "
                                         "writes for a molecule or for the Γ point alone");
    }
    requireReadableShape(reader.where(reader.lineNumber()), *size, *size);
    return *size;
}

ArrayValues readSquare(TextReader& reader, Index size, const RowPart& part)
{
    requireRoomToRead(reader.where(reader.lineNumber()),
                      static_cast<double>(ceilDiv(size * size, part.parts)) * ArrayValues::bytesPerEntry);
    ArrayValues values({.lineLength = size}, part);
    values.reserve(std::min(size * size, reader.stream().sizeBound()));
    for (auto line = reader.peekLine(); line && !trimmed(*line).starts_with('#'); line = reader.peekLine()) {
        for (const std::string_view word : wordsOf(reader.nextLine().value_or(""))) {
            values.add(reader.numberOf(word));
        }
    }
    if (values.size() != size * size) {
        reader.fail(reader.lineNumber(), fmt::format("expected the {} values of {} orbitals, but found {}", size * size,
                                                     size, values.size()));
    }
    return values;
}

bool isDftbSquare(const Input& input)
{
    return std::ranges::any_of(input.firstLines(), [](std::string_view line) { return isHeading(line, "NALLORB"); });
}

OpenedSource readDftbSquare(const Input& input)
{
    TextReader reader(input.stream(), input.progress());
    const Index size = readSize(reader);
    OnePassChoice choice(input);
    for (Index number = 1; findHeading(reader, "MATRIX"); ++number) {
        const std::vector shape{size, size};
        choice.offer({std::to_string(number), shape}, [&](const std::string& source, std::string_view subscript) {
            const std::string& name = input.choice().empty() ? input.name() : source;
            refuseSubscript(name, subscript);
            return OpenedSource{readSquare(reader, size, input.options().part).matrix(name, input.progress()), {}};
        });
    }
    return choice.result();
}

} // namespace

const Reader dftbReader{isDftbSquare, readDftbSquare, Reader::Holds::NamedMatrices};

} // namespace spamm
