#include "compute/io/structure/xyz.h"

#include "compute/io/structure/orbital_counts.h"
#include "compute/io/text/number_text.h"
#include "compute/io/text/text_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace spamm {
namespace {

/// Where the words of an atom's line are.
struct XyzColumns {
    Index species = 0;
    Index position = 1;
    std::optional<Index> orbitals;

    Index needed() const { return std::max({species, position + 2, orbitals.value_or(0)}) + 1; }
};

/// The words of key=value or key="some values" in the comment line, which is in lower case.
std::vector<std::string_view> valuesOf(std::string_view comment, const std::string& key)
{
    for (std::size_t at = comment.find(key + '='); at != std::string_view::npos; at = comment.find(key + '=', at + 1)) {
        if (at == 0 || isBlank(comment[at - 1])) {
            const std::string_view rest = comment.substr(at + key.size() + 1);
            return wordsOf(rest.substr(0, rest.starts_with('"') ? rest.find('"', 1) : rest.find_first_of(" \t")),
                           " \t\r\",:");
        }
    }
    return {};
}

XyzColumns columnsOf(std::string_view comment, const TextReader& reader)
{
    const std::vector<std::string_view> words = valuesOf(comment, "properties");
    XyzColumns columns;
    for (Index at = 0, column = 0; at < std::ssize(words); at += 3) {
        constexpr Index widest = 1 << 20;
        const Index width = at + 2 < std::ssize(words) ? parseCount(words[at + 2]).value_or(0) : 0;
        if (width < 1 || width > widest) {
            reader.fail(2, "Properties must list NAME:TYPE:COLUMNS for each property");
        }
        if (words[at] == "species") {
            columns.species = column;
        } else if (words[at] == "pos") {
            columns.position = column;
        } else if (words[at] == "orbitals") {
            columns.orbitals = column;
        }
        column += width;
    }
    return columns;
}

std::optional<Lattice> latticeOf(std::string_view comment, const TextReader& reader)
{
    const std::vector<std::string_view> numbers = valuesOf(comment, "lattice");
    const std::vector<std::string_view> flags = valuesOf(comment, "pbc");
    if (numbers.empty()) {
        return std::nullopt;
    }
    if (numbers.size() != 9 || (!flags.empty() && flags.size() != 3)) {
        reader.fail(2, "Lattice must hold nine numbers, and pbc three flags");
    }
    Lattice lattice;
    for (std::size_t at = 0; at < numbers.size(); ++at) {
        lattice.vectors.at(at / 3).at(at % 3) = reader.numberOf(numbers[at]);
    }
    std::ranges::transform(flags, lattice.isPeriodic.begin(),
                           [](std::string_view flag) { return flag.starts_with('t') || flag == "1"; });
    // A sheet or a wire may come with zeros for the directions in which it does not repeat.
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (lattice.vectors.at(axis) == Position{}) {
            lattice.isPeriodic.at(axis) = false;
            lattice.vectors.at(axis).at(axis) = 1.0;
        }
    }
    if (lattice.volume() == 0.0) {
        reader.fail(2, "the vectors of the Lattice lie in one plane");
    }
    return lattice;
}

Index atomCountOf(TextReader& reader)
{
    std::string_view line = reader.nextLine().value_or("");
    const std::string_view word = takeWord(line);
    const Index atoms = parseCount(word).value_or(0);
    if (atoms < 1) {
        reader.fail(
            1, fmt::format(
                   "an XYZ file starts with the number of its atoms, not with {}; name a mere table of points .txt",
                   excerpt(word)));
    }
    return atoms;
}

Index orbitalsFrom(std::string_view word, const TextReader& reader)
{
    const Index count = parseWholeNumber(word).value_or(-1);
    if (count < 0 || count > std::numeric_limits<std::int32_t>::max()) {
        reader.fail(reader.lineNumber(), fmt::format("{} is not a number of orbitals", excerpt(word)));
    }
    return count;
}

} // namespace

OpenedStructure readXyz(ByteStream& stream, Index rows, const Progress& progress)
{
    TextReader reader(stream, progress);
    const Index atoms = atomCountOf(reader);
    const std::string comment = lowerCase(reader.nextLine().value_or(""));
    const XyzColumns columns = columnsOf(comment, reader);
    OpenedStructure opened;
    Structure& structure = opened.structure;
    structure.lattice = latticeOf(comment, reader);
    while (structure.sites() < atoms) {
        const std::optional<std::string_view> line = reader.nextLine();
        if (!line) {
            reader.fail(reader.lineNumber(), fmt::format("it ends after {} of its {} atoms", structure.sites(), atoms));
        }
        const std::vector<std::string_view> words = wordsOf(*line);
        if (std::ssize(words) < columns.needed()) {
            reader.fail(reader.lineNumber(), fmt::format("an atom takes {} columns here, but this line has {}",
                                                         columns.needed(), words.size()));
        }
        const auto along = [&](Index axis) { return reader.numberOf(words[columns.position + axis]); };
        structure.add({along(0), along(1), along(2)},
                      columns.orbitals ? orbitalsFrom(words[*columns.orbitals], reader) : 0);
        structure.species.push_back(speciesFrom(words[columns.species]));
    }
    if (!columns.orbitals) {
        try {
            const OrbitalCounts counts = orbitalCountsOf(structure.species, rows);
            std::partial_sum(counts.ofAtoms.begin(), counts.ofAtoms.end(), structure.firstRows.begin() + 1);
            if (!counts.note.empty()) {
                opened.notes.push_back(stream.name() + ": " + counts.note);
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", stream.name(), error.what()));
        }
    }
    if (!trimmed(reader.peekLine().value_or("")).empty()) {
        opened.notes.push_back(fmt::format("{}: only the first {} atoms were read", stream.name(), atoms));
    }
    return opened;
}

} // namespace spamm
