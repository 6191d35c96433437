#include "compute/io/matrix_market.h"

#include "compute/io/matrix_market_head.h"
#include "compute/io/number_text.h"
#include "compute/io/read_limits.h"
#include "compute/source/dense_source.h"

#include <fmt/core.h>

#include <cmath>

namespace spamm {
namespace {

bool endsWord(std::string_view text, std::size_t length)
{
    return length > 0 && (length == text.size() || isBlank(text[length]));
}

/// Counted from 1 in the file, and from 0 in the result.
std::int32_t takeIndex(std::string_view& line, Index limit, std::string_view axis)
{
    line = withoutLeadingBlanks(line);
    constexpr std::size_t safeDigits = 18;
    Index index = 0;
    std::size_t length = 0;
    for (const std::size_t most = std::min(line.size(), safeDigits); length < most && isDigit(line[length]); ++length) {
        index = index * 10 + (line[length] - '0');
    }
    if (endsWord(line, length)) {
        line.remove_prefix(length);
    } else if (const std::string_view word = takeWord(line); const auto whole = parseWholeNumber(word)) {
        index = *whole;
    } else {
        throw LineError(fmt::format("expected a {} index, but found {}", axis, excerpt(word)));
    }
    if (index < 1 || index > limit) {
        throw LineError(fmt::format("{} index {} is outside the range 1 to {}{}", axis, index, limit,
                                    index == 0 ? "; Matrix Market indices start at 1" : ""));
    }
    return static_cast<std::int32_t>(index - 1);
}

double takeValue(std::string_view& line)
{
    line = withoutLeadingBlanks(line);
    double value = 0.0;
    if (const std::size_t length = scanNumber(line, value); endsWord(line, length)) {
        line.remove_prefix(length);
        return value;
    }
    const std::string_view word = takeWord(line);
    const std::optional<double> number = parseNumber(word);
    if (!number || !std::isfinite(*number)) {
        throw LineError(numberProblem(word));
    }
    return *number;
}

SparseEntry takeEntry(std::string_view& line, const MatrixMarketHead& head)
{
    const SparseEntry entry{takeIndex(line, head.rows, "row"), takeIndex(line, head.cols, "column"),
                            head.pattern ? 1.0 : takeValue(line)};
    if (head.symmetry == Symmetry::Skew && entry.row == entry.col && entry.value != 0.0) {
        throw LineError("a skew-symmetric matrix has only zeros on its diagonal");
    }
    return entry;
}

/// One entry from each line, and exactly as many as the head declares.
template <typename Entry, typename TakeEntry>
std::vector<Entry> readBody(TextReader& reader, const MatrixMarketHead& head, double bytesNeeded, const TakeEntry& take)
{
    // A file too short for its declaration is read all the same, to say where it ends.
    const Index possible = reader.stream().sizeBound() / 2;
    if (head.entries <= possible) {
        requireRoomToRead(reader.where(head.sizeLine), bytesNeeded);
    }
    std::vector<Entry> entries;
    entries.reserve(head.entries <= possible ? head.entries : 0);

    const auto parseLine = [&](std::string_view line, std::vector<Entry>& part) {
        if (isBlankOrComment(withoutLeadingBlanks(line))) {
            return;
        }
        part.push_back(take(line));
        if (!isBlankOrComment(withoutLeadingBlanks(line))) {
            throw LineError(fmt::format("unexpected {} after the entry; each line holds one", excerpt(trimmed(line))));
        }
    };
    reader.parseRest<std::vector<Entry>>(parseLine, [&](std::vector<Entry>& part) {
        if (std::ssize(entries) + std::ssize(part) > head.entries) {
            reader.fail(head.sizeLine, fmt::format("declares {} entries, but the file holds more", head.entries));
        }
        entries.insert(entries.end(), part.begin(), part.end());
        part.clear();
    });
    if (std::ssize(entries) < head.entries) {
        reader.fail(reader.lineNumber(), fmt::format("the file ends after {} of the {} entries that line {} declares",
                                                     entries.size(), head.entries, head.sizeLine));
    }
    return entries;
}

SourcePtr readCoordinates(TextReader& reader, const MatrixMarketHead& head, const Progress& progress)
{
    const double bytes = SparseSource::bytesToBuild(head.entries, head.symmetry);
    const auto entries =
        readBody<SparseEntry>(reader, head, bytes, [&](std::string_view& line) { return takeEntry(line, head); });
    return std::make_shared<SparseSource>(reader.stream().name(), head.rows, head.cols, entries, head.symmetry,
                                          progress);
}

SourcePtr readArray(TextReader& reader, const MatrixMarketHead& head, const Progress& progress)
{
    const auto bytes = static_cast<double>(sizeof(double) * (head.entries + head.rows * head.cols));
    const auto values = readBody<double>(reader, head, bytes, takeValue);

    Grid<double> matrix(head.rows, head.cols);
    const bool general = head.symmetry == Symmetry::General;
    const bool skew = head.symmetry == Symmetry::Skew;
    auto next = values.begin();
    for (Index col = 0; col < head.cols; ++col) {
        progress.throwIfStopped();
        const Index top = skew ? col + 1 : col;
        for (Index row = general ? 0 : top; row < head.rows; ++row, ++next) {
            matrix(row, col) = *next;
            if (!general) {
                matrix.row(col)[row] = skew ? -*next : *next;
            }
        }
    }
    return std::make_shared<DenseSource>(reader.stream().name(), std::move(matrix));
}

} // namespace

OpenedSource readMatrixMarket(ByteStream& stream, const Progress& progress)
{
    TextReader reader(stream, progress);
    const MatrixMarketHead head = readMatrixMarketHead(reader);
    OpenedSource opened{head.coordinate ? readCoordinates(reader, head, progress) : readArray(reader, head, progress),
                        {}};
    if (!head.hasBanner) {
        opened.notes.push_back(fmt::format("{}: there is no banner, so it was read as Matrix Market '{} real general'",
                                           stream.name(), head.coordinate ? "coordinate" : "array"));
    }
    return opened;
}

} // namespace spamm
