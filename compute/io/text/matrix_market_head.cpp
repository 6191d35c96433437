#include "compute/io/text/matrix_market_head.h"

#include "compute/io/read_limits.h"
#include "compute/io/text/number_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm {
namespace {

/// In lower case, with a space for each byte outside ASCII, such as those of a no-break space.
std::string plainText(std::string_view line)
{
    std::string text = lowerCase(line);
    std::ranges::replace_if(text, [](char c) { return static_cast<unsigned char>(c) >= 0x80; }, ' ');
    return text;
}

/// The words of a banner in lower case, after the name of the format; nothing for any other line.
std::optional<std::string> bannerOf(std::string_view line)
{
    const std::string text = plainText(line);
    std::string_view rest = withoutLeadingBlanks(text);
    const bool isExact = rest.starts_with("%%matrixmarket ") || rest.starts_with("%matrixmarket ");
    for (const std::string_view word : {"matrix", "market"}) {
        rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("%#-_ \t")));
        if (!rest.starts_with(word)) {
            return std::nullopt;
        }
        rest.remove_prefix(word.size());
    }
    // A comment may begin with the name of the format too.
    const std::vector<std::string_view> words = wordsOf(rest);
    const bool goesOn = words.size() > 1 && words[0] == "matrix" && (words[1] == "coordinate" || words[1] == "array");
    return isExact || goesOn ? std::optional<std::string>(rest) : std::nullopt;
}

/// To pass over such a line as a comment would lose a triangle of the matrix.
bool isDamagedBanner(std::string_view line)
{
    const std::string text = plainText(line);
    const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
    return (has("coordinate") || has("array")) && (has("symmetric") || has("hermitian"));
}

void applyBanner(std::string_view words, MatrixMarketHead& head)
{
    const std::string_view object = takeWord(words);
    const std::string_view format = takeWord(words);
    const std::string_view field = takeWord(words);
    const std::string_view symmetry = takeWord(words);
    if (object != "matrix" || (format != "coordinate" && format != "array")) {
        throw LineError("the banner must go on with 'matrix coordinate' or 'matrix array'");
    }
    head.hasBanner = true;
    head.coordinate = format == "coordinate";
    head.pattern = field == "pattern" && head.coordinate;
    if (!head.pattern && field != "complex" && field != "real" && field != "double" && field != "integer" &&
        field != "unsigned-integer") {
        throw LineError(fmt::format("the field is {}; expected real, complex, integer or, for coordinates, pattern",
                                    excerpt(field)));
    }
    if (symmetry == "symmetric" || symmetry == "hermitian") {
        head.symmetry = Symmetry::Symmetric;
    } else if (symmetry == "skew-symmetric") {
        head.symmetry = Symmetry::Skew;
    } else if (symmetry != "general") {
        throw LineError(fmt::format("the symmetry is {}; expected general, symmetric, hermitian or skew-symmetric",
                                    excerpt(symmetry)));
    }
    if (field == "complex") {
        head.ofImaginaryPart = symmetry == "hermitian" ? Symmetry::Skew : head.symmetry;
    }
}

void applySizeLine(std::string_view line, std::string_view where, MatrixMarketHead& head)
{
    std::string_view rest = line;
    const std::optional<Index> rows = parseWholeNumber(takeWord(rest));
    const std::optional<Index> cols = parseWholeNumber(takeWord(rest));
    if (!head.hasBanner) {
        head.coordinate = !trimmed(rest).empty();
    }
    const std::optional<Index> entries = head.coordinate ? parseWholeNumber(takeWord(rest)) : 0;
    if (!rows || !cols || !entries || *entries < 0 || !isBlankOrComment(trimmed(rest))) {
        throw LineError(fmt::format("expected the Matrix Market size line 'rows columns{}', but found {}",
                                    head.coordinate ? " entries" : "", excerpt(line)));
    }
    requireReadableShape(where, *rows, *cols);
    if (head.symmetry != Symmetry::General && *rows != *cols) {
        throw LineError(fmt::format("a symmetric matrix must be square, but this one is {}×{}", *rows, *cols));
    }
    head.rows = *rows;
    head.cols = *cols;
    if (head.coordinate) {
        head.entries = *entries;
    } else if (head.symmetry == Symmetry::General) {
        head.entries = head.rows * head.cols;
    } else {
        head.entries = head.rows * (head.rows + (head.symmetry == Symmetry::Skew ? -1 : 1)) / 2;
    }
}

} // namespace

bool hasMatrixMarketBanner(std::string_view text)
{
    return std::ranges::any_of(wordsOf(text, "\r\n"), [](std::string_view line) { return bannerOf(line).has_value(); });
}

MatrixMarketHead readMatrixMarketHead(TextReader& reader)
{
    MatrixMarketHead head;
    Index damagedBanner = 0;
    while (const std::optional<std::string_view> line = reader.nextLine()) {
        try {
            if (const std::optional<std::string> banner = bannerOf(*line); banner && !head.hasBanner) {
                applyBanner(*banner, head);
            } else if (isBlankOrComment(trimmed(*line))) {
                damagedBanner = isDamagedBanner(*line) ? reader.lineNumber() : damagedBanner;
            } else if (damagedBanner > 0 && !head.hasBanner) {
                reader.fail(damagedBanner, "this line declares a symmetry, but is no banner; one reads "
                                           "'%%MatrixMarket matrix coordinate real symmetric'");
            } else {
                head.sizeLine = reader.lineNumber();
                applySizeLine(trimmed(*line), reader.where(head.sizeLine), head);
                return head;
            }
        } catch (const LineError& error) {
            reader.fail(reader.lineNumber(), error.what());
        }
    }
    reader.fail(reader.lineNumber(), "the file ends before its size line, and holds no matrix");
}

} // namespace spamm
