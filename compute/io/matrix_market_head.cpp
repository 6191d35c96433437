#include "compute/io/matrix_market_head.h"

#include "compute/io/number_text.h"
#include "compute/io/read_limits.h"

#include <fmt/core.h>

namespace spamm {
namespace {

constexpr std::string_view bannerWord = "matrixmarket";

/// The words of a banner in lower case, after its first; nothing for any other line.
std::optional<std::string> bannerOf(std::string_view line)
{
    line = withoutLeadingBlanks(line);
    if (!line.starts_with('%')) {
        return std::nullopt;
    }
    const std::string text = lowerCase(line.substr(std::min(line.size(), line.find_first_not_of("% "))));
    std::string_view rest = text;
    if (takeWord(rest) != bannerWord) {
        return std::nullopt;
    }
    // A comment may begin with the name of the format too.
    const bool spaced = line.starts_with("% ");
    return spaced && !rest.starts_with(" matrix ") ? std::nullopt : std::optional<std::string>(rest);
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
    if (field == "complex") {
        throw LineError("the matrix is complex; only real matrices can be multiplied");
    }
    if (!head.pattern && field != "real" && field != "double" && field != "integer" && field != "unsigned-integer") {
        throw LineError(
            fmt::format("the field is {}; expected real, integer or, for coordinates, pattern", excerpt(field)));
    }
    if (symmetry == "symmetric" || symmetry == "hermitian") {
        head.symmetry = Symmetry::Symmetric;
    } else if (symmetry == "skew-symmetric") {
        head.symmetry = Symmetry::Skew;
    } else if (symmetry != "general") {
        throw LineError(
            fmt::format("the symmetry is {}; expected general, symmetric or skew-symmetric", excerpt(symmetry)));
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
    for (std::size_t start = text.find('%'); start != std::string_view::npos; start = text.find('%', start)) {
        const std::size_t end = text.find_first_of("\r\n", start);
        if (bannerOf(text.substr(start, end - start))) {
            return true;
        }
        start = end;
    }
    return false;
}

MatrixMarketHead readMatrixMarketHead(TextReader& reader)
{
    MatrixMarketHead head;
    while (const std::optional<std::string_view> line = reader.nextLine()) {
        try {
            if (const std::optional<std::string> banner = bannerOf(*line); banner && !head.hasBanner) {
                applyBanner(*banner, head);
            } else if (!isBlankOrComment(trimmed(*line))) {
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
