#include "compute/io/text/matrix_market.h"

#include "compute/io/array_values.h"
#include "compute/io/read_limits.h"
#include "compute/io/sparse_entries.h"
#include "compute/io/text/matrix_market_head.h"
#include "compute/io/text/number_text.h"
#include "compute/sources/complex_source.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace spamm {
namespace {

bool endsWord(std::string_view text, std::size_t length)
{
    return length > 0 && (length == text.size() || isBlank(text[length]));
}

[[gnu::cold]] Index unusualIndex(std::string_view word, Index limit, std::string_view axis)
{
    const std::optional<Index> index = parseWholeNumber(word);
    if (!index) {
        throw LineError(fmt::format("expected a {} index, but found {}", axis, excerpt(word)));
    }
    if (*index < 1 || *index > limit) {
        throw LineError(fmt::format("{} index {} is outside the range 1 to {}{}", axis, *index, limit,
                                    *index == 0 ? "; Matrix Market indices start at 1" : ""));
    }
    return *index;
}

/// The value and the count of up to eight digits at the start. They are taken as one word: indices differ in length
/// unpredictably, and a loop over them would cost a fifth of the reading time.
[[gnu::always_inline]] inline std::pair<Index, std::size_t> leadingDigits(std::string_view text)
{
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t bytes = 0;
    if (text.size() >= sizeof bytes) {
        std::memcpy(&bytes, text.data(), sizeof bytes);
    } else {
        text.copy(reinterpret_cast<char*>(&bytes), sizeof bytes);
    }
    constexpr std::uint64_t inEach = 0x0101010101010101;
    bytes ^= '0' * inEach;
    const std::uint64_t aboveNine = (bytes | (bytes + (0x80 - 10) * inEach)) & (0x80 * inEach);
    const int count = std::countr_zero(aboveNine) / 8;
    // With zeros in front, neighbours are joined into pairs, fours and the whole.
    std::uint64_t value = count == 0 ? 0 : bytes << (64 - 8 * count);
    value = (10 * value + (value >> 8U)) & 0x00FF00FF00FF00FFU;
    value = (100 * value + (value >> 16U)) & 0x0000FFFF0000FFFFU;
    value = (10000 * value + (value >> 32U)) & 0xFFFFFFFFU;
    return {value, count};
}

/// Counted from 1 in the file, and from 0 in the result.
[[gnu::always_inline]] inline std::int32_t takeIndex(std::string_view& line, Index limit, std::string_view axis)
{
    line = withoutLeadingBlanks(line);
    auto [index, length] = leadingDigits(line);
    if (endsWord(line, length) && index >= 1 && index <= limit) {
        line.remove_prefix(length);
    } else {
        index = unusualIndex(takeWord(line), limit, axis);
    }
    return static_cast<std::int32_t>(index - 1);
}

double unusualValue(std::string_view word)
{
    const std::optional<double> number = parseNumber(word);
    if (!number || !std::isfinite(*number)) {
        throw LineError(numberProblem(word));
    }
    return *number;
}

[[gnu::always_inline]] inline double takeValue(std::string_view& line)
{
    line = withoutLeadingBlanks(line);
    double value = 0.0;
    if (const std::size_t length = scanNumber(line, value); endsWord(line, length)) {
        line.remove_prefix(length);
        return value;
    }
    return unusualValue(takeWord(line));
}

SparseEntry checkedDiagonal(const SparseEntry& entry, const MatrixMarketHead& head)
{
    if (head.symmetry == Symmetry::Skew && entry.row == entry.col && entry.value != 0.0) {
        throw LineError("a skew-symmetric matrix has only zeros on its diagonal");
    }
    return entry;
}

[[gnu::always_inline]] inline SparseEntry takeEntry(std::string_view& line, const MatrixMarketHead& head)
{
    SparseEntry entry;
    entry.row = takeIndex(line, head.rows, "row");
    entry.col = takeIndex(line, head.cols, "column");
    entry.value = head.pattern ? 1.0 : takeValue(line);
    return checkedDiagonal(entry, head);
}

double takeImaginaryPart(std::string_view& line)
{
    if (isBlankOrComment(withoutLeadingBlanks(line))) {
        throw LineError("the matrix is declared complex, but this entry has no imaginary part");
    }
    return takeValue(line);
}

/// An EntryList that only counts the entries of other ranks, which have a negative row.
struct OwnEntries {
    static constexpr Index bytesPerEntry = EntryList::bytesPerEntry;

    EntryList own;
    Index others = 0;

    Index size() const { return own.size() + others; }
    void reserve(Index count) { own.reserve(count); }

    void add(const SparseEntry& entry)
    {
        if (entry.row < 0) {
            ++others;
        } else {
            own.add(entry);
        }
    }

    void take(OwnEntries& other)
    {
        own.take(other.own);
        others += std::exchange(other.others, 0);
    }
};

/// One list for each part of complex entries, with the same members.
template <typename List>
struct PartLists {
    static constexpr Index bytesPerEntry = 2 * List::bytesPerEntry;

    List real;
    List imaginary;

    Index size() const { return real.size(); }

    template <typename Entry>
    void add(const std::pair<Entry, Entry>& parts)
    {
        real.add(parts.first);
        imaginary.add(parts.second);
    }

    void reserve(Index count)
    {
        real.reserve(count);
        imaginary.reserve(count);
    }

    void take(PartLists& other)
    {
        real.take(other.real);
        imaginary.take(other.imaginary);
    }
};

/// One entry from each line, and exactly as many as the head declares.
template <typename List, typename TakeEntry>
List readBody(TextReader& reader, const MatrixMarketHead& head, const TakeEntry& take, const RowPart& rows,
              List entries)
{
    const Index expected = ceilDiv(head.entries, rows.parts);
    // A file too short for its declaration is read all the same, to say where it ends.
    if (head.entries <= reader.stream().sizeBound() / 2) {
        requireRoomToRead(reader.where(head.sizeLine), static_cast<double>(expected) * List::bytesPerEntry);
        entries.reserve(expected);
    }
    const auto parseLine = [&](std::string_view line, List& part) {
        if (isBlankOrComment(withoutLeadingBlanks(line))) {
            return;
        }
        part.add(take(line));
        if (!isBlankOrComment(withoutLeadingBlanks(line))) {
            throw LineError(fmt::format("unexpected {} after the entry; each line holds one", excerpt(trimmed(line))));
        }
    };
    reader.parseRest<List>(parseLine, [&](List& part) {
        if (entries.size() + part.size() > head.entries) {
            reader.fail(head.sizeLine, fmt::format("declares {} entries, but the file holds more", head.entries));
        }
        entries.take(part);
    });
    if (entries.size() < head.entries) {
        reader.fail(reader.lineNumber(), fmt::format("the file ends after {} of the {} entries that line {} declares",
                                                     entries.size(), head.entries, head.sizeLine));
    }
    return entries;
}

SourcePtr readCoordinates(TextReader& reader, const MatrixMarketHead& head, const RowPart& part,
                          const Progress& progress)
{
    const Interval rows = part.of(head.rows);
    const auto sourceOf = [&](EntryList entries, Symmetry symmetry) {
        return matrixOfEntries(
            reader.stream().name(), head.rows, head.cols, std::move(entries), progress, symmetry,
            part.isWhole() ? RowTest() : [&](Index row) { return rows.contains(row); });
    };
    const auto ifOwn = [&](const SparseEntry& entry) {
        const bool isOwn = rows.contains(entry.row) || (head.symmetry != Symmetry::General && rows.contains(entry.col));
        return isOwn ? entry : SparseEntry{.row = -1};
    };
    if (!head.ofImaginaryPart) {
        const auto take = [&](std::string_view& line) { return ifOwn(takeEntry(line, head)); };
        return sourceOf(readBody(reader, head, take, part, OwnEntries()).own, head.symmetry);
    }
    const auto takeBoth = [&](std::string_view& line) {
        const SparseEntry real = takeEntry(line, head);
        return std::pair(ifOwn(real), ifOwn(checkedDiagonal({real.row, real.col, takeImaginaryPart(line)}, head)));
    };
    auto parts = readBody(reader, head, takeBoth, part, PartLists<OwnEntries>());
    return complexOf(sourceOf(std::move(parts.real.own), head.symmetry),
                     sourceOf(std::move(parts.imaginary.own), *head.ofImaginaryPart), progress);
}

SourcePtr readArray(TextReader& reader, const MatrixMarketHead& head, const RowPart& part, const Progress& progress)
{
    const std::string& name = reader.stream().name();
    // The imaginary part of a Hermitian array is skew, but has the diagonal too. That may hold rounding errors.
    const auto listFor = [&](Symmetry symmetry) {
        return ArrayValues({ArrayOrder::Lines::Columns, head.rows, symmetry, head.symmetry != Symmetry::Skew}, part);
    };
    if (!head.ofImaginaryPart) {
        const auto take = [](std::string_view& line) { return takeValue(line); };
        return readBody(reader, head, take, part, listFor(head.symmetry)).matrix(name, progress);
    }
    const auto takeBoth = [](std::string_view& line) {
        const double real = takeValue(line);
        return std::pair(real, takeImaginaryPart(line));
    };
    auto [real, imaginary] = readBody(reader, head, takeBoth, part,
                                      PartLists<ArrayValues>{listFor(head.symmetry), listFor(*head.ofImaginaryPart)});
    return complexOf(std::move(real).matrix(name, progress), std::move(imaginary).matrix(name, progress), progress);
}

} // namespace

OpenedSource readMatrixMarket(ByteStream& stream, const Progress& progress, const RowPart& part)
{
    TextReader reader(stream, progress);
    const MatrixMarketHead head = readMatrixMarketHead(reader);
    OpenedSource opened{
        head.coordinate ? readCoordinates(reader, head, part, progress) : readArray(reader, head, part, progress), {}};
    if (!head.hasBanner) {
        opened.notes.push_back(fmt::format("{}: there is no banner, so it was read as Matrix Market '{} real general'",
                                           stream.name(), head.coordinate ? "coordinate" : "array"));
    }
    return opened;
}

} // namespace spamm
