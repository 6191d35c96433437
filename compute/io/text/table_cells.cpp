#include "compute/io/text/table_cells.h"

#include "compute/io/text/number_text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace spamm {
namespace {

using namespace std::string_view_literals;

constexpr std::array spreadsheetErrors{"#N/A"sv,   "#DIV/0!"sv, "#VALUE!"sv, "#NUM!"sv,  "#REF!"sv,
                                       "#NAME?"sv, "#NULL!"sv,  "#NV"sv,     "#WERT!"sv, "#ZAHL!"sv};
constexpr std::array missingValueWords{"na"sv, "n/a"sv, "<na>"sv, "null"sv, "none"sv, "missing"sv};

bool startsWithSpreadsheetError(std::string_view text)
{
    return std::ranges::any_of(spreadsheetErrors, [&](std::string_view error) { return text.starts_with(error); });
}

/// Where the quote that opens the text closes. A doubled quote stands for itself.
std::size_t closingQuote(std::string_view text)
{
    std::size_t place = text.find('"', 1);
    while (place != std::string_view::npos && text.substr(place).starts_with("\"\"")) {
        place = text.find('"', place + 2);
    }
    return place;
}

} // namespace

std::optional<double> numberIn(const Cell& cell)
{
    const std::size_t comma = cell.text.find(',');
    const bool decimalComma = comma != std::string_view::npos && comma + 1 < cell.text.size();
    return parseNumber(cell.text, decimalComma ? ',' : '.');
}

CellKind kindOf(const Cell& cell)
{
    if (cell.text.empty()) {
        return CellKind::Empty;
    }
    if (const std::optional<double> number = numberIn(cell)) {
        return std::isfinite(*number) ? CellKind::Number : CellKind::BadValue;
    }
    const std::string text = lowerCase(cell.text);
    if (startsWithSpreadsheetError(cell.text) || isComplexNumber(cell.text) ||
        std::ranges::count(missingValueWords, text) > 0) {
        return CellKind::BadValue;
    }
    // Orbitals such as 1s, 3d and 2px are names, though they start with a digit.
    const auto isLetter = [](char c) { return c >= 'a' && c <= 'z'; };
    const bool hasFraction = text.find_first_of(".,") < text.find_first_of("abcdefghijklmnopqrstuvwxyz");
    const bool hasDigit = std::ranges::any_of(text, isDigit);
    const bool isAscii = static_cast<unsigned char>(text.front()) < 0x80;
    const bool isSymbols = std::ranges::none_of(text, isLetter) && isAscii;
    return (hasDigit && hasFraction) || (hasDigit && isSymbols) || text.front() == '*' ? CellKind::BadValue
                                                                                       : CellKind::Name;
}

bool isTableComment(std::string_view line)
{
    line = withoutLeadingBlanks(line);
    return line.starts_with('%') || (line.starts_with('#') && !startsWithSpreadsheetError(line));
}

CellCursor::CellCursor(std::string_view line, char separator) : m_separator(separator)
{
    m_rest = withoutPadding(line);
}

std::string_view CellCursor::withoutPadding(std::string_view text) const
{
    while (!text.empty() && isBlank(text.front()) && (text.front() != '\t' || m_separator != '\t')) {
        text.remove_prefix(1);
    }
    return text;
}

bool CellCursor::endCellAt(std::size_t length)
{
    const std::string_view after = withoutPadding(m_rest.substr(length));
    if (after.empty() || (m_separator == blankSeparator && isBlank(m_rest[length]))) {
        m_rest = after;
        return true;
    }
    if (after.front() != m_separator) {
        return false;
    }
    m_rest = withoutPadding(after.substr(1));
    return true;
}

bool CellCursor::takePlainNumber(double& value)
{
    const std::size_t length = scanNumber(m_rest, value);
    return length > 0 && endCellAt(length);
}

Cell CellCursor::take()
{
    const std::string_view text = m_rest;
    if (text.starts_with('"')) {
        if (const std::size_t close = closingQuote(text); close != std::string_view::npos && endCellAt(close + 1)) {
            return {trimmed(text.substr(1, close - 1)), true};
        }
    }
    const std::string_view cell(text.begin(), std::ranges::find_if(text, [&](char c) {
                                    return m_separator == blankSeparator ? isBlank(c) : c == m_separator;
                                }));
    endCellAt(cell.size());
    return {trimmed(cell), false};
}

std::vector<Cell> cellsOf(std::string_view line, char separator)
{
    std::vector<Cell> cells;
    for (CellCursor cursor(line, separator); !cursor.atEnd();) {
        cells.push_back(cursor.take());
    }
    while (!cells.empty() && cells.back().text.empty()) {
        cells.pop_back();
    }
    return cells;
}

} // namespace spamm
