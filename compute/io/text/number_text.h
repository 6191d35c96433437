#pragma once

#include "compute/core/index.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

constexpr bool isBlank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

constexpr std::string_view withoutLeadingBlanks(std::string_view text)
{
    while (!text.empty() && isBlank(text.front())) {
        text.remove_prefix(1);
    }
    return text;
}

std::string_view trimmed(std::string_view text);

/// Of the ASCII letters, whatever the locale.
std::string lowerCase(std::string_view text);

/// Takes the next run of characters other than blanks off the text. Empty at its end.
std::string_view takeWord(std::string_view& text);

/// The runs of characters between any of the separators.
std::vector<std::string_view> wordsOf(std::string_view text, std::string_view separators = " \t\r");

/// All that lies between the separators, empty parts too.
std::vector<std::string_view> partsOf(std::string_view text, char separator);

/// For messages: in quotes, shortened, with control characters escaped.
std::string excerpt(std::string_view text);

/// The fast path: reads a finite number such as -1.5e3 off the front of the text. Returns its length, or 0.
std::size_t scanNumber(std::string_view text, double& value);

/// Reads a whole token as C or Fortran writes a number, whatever the locale. The value may be infinite or NaN.
std::optional<double> parseNumber(std::string_view token, char decimalMark = '.');

/// As parseNumber(), for a value that is whole and exact in a double.
std::optional<Index> parseWholeNumber(std::string_view token);

/// Digits alone, as programs print sizes and the numbers of rows.
std::optional<Index> parseCount(std::string_view token);

/// Such as 1+2i, (1.5-2j), or Fortran's (1.5,2.0) and its first half.
bool isComplexNumber(std::string_view token);

/// Why the token is not a finite number.
std::string numberProblem(std::string_view token);

} // namespace spamm
