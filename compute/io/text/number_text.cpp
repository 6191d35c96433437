#include "compute/io/text/number_text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace spamm {
namespace {

/// What is out of range comes back as zero or infinity.
std::size_t scanAnyNumber(std::string_view text, double& value)
{
    const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc::invalid_argument ? 0 : end - text.data();
}

std::string inCNotation(std::string_view token, char decimalMark)
{
    constexpr std::string_view typographicMinus = "−";
    std::string text(token);
    if (text.starts_with(typographicMinus)) {
        text.replace(0, typographicMinus.size(), 1, '-');
    } else if (text.starts_with('+') && !text.starts_with("+-")) {
        text.erase(0, 1);
    }
    std::ranges::replace(text, decimalMark, '.');
    std::ranges::replace_if(text, [](char c) { return c == 'D' || c == 'd'; }, 'e');

    // Fortran drops the letter to make room for a third digit of the exponent: 0.1234-105.
    if (const std::size_t sign = text.find_last_of("+-");
        sign != std::string::npos && sign + 4 == text.size() && text.find('.') < sign && isDigit(text[sign - 1])) {
        text.insert(sign, 1, 'e');
    }
    return text;
}

} // namespace

std::string_view trimmed(std::string_view text)
{
    while (!text.empty() && isBlank(text.back())) {
        text.remove_suffix(1);
    }
    return withoutLeadingBlanks(text);
}

std::string lowerCase(std::string_view text)
{
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

std::string_view takeWord(std::string_view& text)
{
    text = withoutLeadingBlanks(text);
    const std::string_view word(text.begin(), std::ranges::find_if(text, isBlank));
    text.remove_prefix(word.size());
    return word;
}

std::vector<std::string_view> wordsOf(std::string_view text, std::string_view separators)
{
    std::vector<std::string_view> words;
    for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(separators, start);
        words.push_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return words;
}

std::vector<std::string_view> partsOf(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string excerpt(std::string_view text)
{
    constexpr std::size_t longest = 48;
    return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "…" : "");
}

[[gnu::flatten]] std::size_t scanNumber(std::string_view text, double& value)
{
    // The sign is taken without a branch, which the processor could not predict.
    const auto sign = static_cast<std::size_t>(text.starts_with('-'));
    text.remove_prefix(sign);
    if (text.empty() || !isDigit(text.front())) {
        return 0;
    }
    double magnitude = 0.0;
    const std::size_t length = scanAnyNumber(text, magnitude);
    value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | std::uint64_t{sign} << 63U);
    return std::isfinite(magnitude) ? sign + length : 0;
}

std::optional<double> parseNumber(std::string_view token, char decimalMark)
{
    if (token.empty() || (decimalMark != '.' && token.find('.') != std::string_view::npos)) {
        return std::nullopt;
    }
    double value = 0.0;
    if (scanAnyNumber(token, value) == token.size()) {
        return value;
    }
    const std::string text = inCNotation(token, decimalMark);
    return !text.empty() && scanAnyNumber(text, value) == text.size() ? std::optional(value) : std::nullopt;
}

std::optional<Index> parseWholeNumber(std::string_view token)
{
    const std::optional<double> value = parseNumber(token);
    if (!value || std::abs(*value) > 0x1p53 || *value != std::floor(*value)) {
        return std::nullopt;
    }
    return static_cast<Index>(*value);
}

std::optional<Index> parseCount(std::string_view token)
{
    return std::ranges::all_of(token, isDigit) ? parseWholeNumber(token) : std::nullopt;
}

bool isComplexNumber(std::string_view token)
{
    std::string text(token);
    std::erase_if(text, [](char c) { return isBlank(c) || c == '(' || c == ')' || c == '*'; });
    double part = 0.0;
    const std::size_t length = scanAnyNumber(text, part);
    const std::string_view rest = std::string_view(text).substr(length);
    if (length == 0) {
        return false;
    }
    const bool hasPoint = text.find('.') < length;
    if (token.starts_with('(') && hasPoint && (rest.starts_with(',') || (rest.empty() && !token.ends_with(')')))) {
        return true;
    }
    const std::size_t unit = rest.find_first_of("ijIJ");
    if (unit == std::string_view::npos || (unit + 1 < rest.size() && rest.substr(unit) != "im")) {
        return false;
    }
    return unit == 0 ? hasPoint : (rest.front() == '+' || rest.front() == '-') && parseNumber(rest.substr(0, unit));
}

std::string numberProblem(std::string_view token)
{
    if (token.empty()) {
        return "a value is missing";
    }
    if (isComplexNumber(token)) {
        return excerpt(token) + " is complex, and such matrices are read only from .npy, .npz and Matrix Market files";
    }
    return excerpt(token) + (parseNumber(token) ? " is not a finite number" : " is not a number");
}

} // namespace spamm
