#include "compute/lab/arguments/option_values.h"

#include "compute/io/text/number_text.h"
#include "compute/lab/studies/split/device_split.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace spamm {
namespace {

using NamedSeparator = std::pair<std::string_view, char>;
constexpr auto separators =
    std::to_array<NamedSeparator>({{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"space", ' '}, {"bar", '|'}});

} // namespace

double numberFrom(std::string_view text)
{
    const std::optional<double> number = parseNumber(trimmed(text));
    if (!number || !std::isfinite(*number)) {
        throw InputError(numberProblem(trimmed(text)));
    }
    return *number;
}

Index wholeNumberFrom(std::string_view text, Index least)
{
    const std::optional<Index> number = parseWholeNumber(text);
    if (!number || *number < least) {
        throw InputError(fmt::format("expected a whole number from {} up, but found {}", least, excerpt(text)));
    }
    return *number;
}

std::vector<std::string> wordsFrom(std::string_view text)
{
    const auto parts = partsOf(text, ',');
    return {parts.begin(), parts.end()};
}

std::vector<double> numbersFrom(std::string_view text)
{
    std::vector<double> numbers;
    for (const std::string_view part : partsOf(text, ',')) {
        numbers.push_back(numberFrom(part));
    }
    return numbers;
}

std::vector<Index> devicesFrom(std::string_view text)
{
    std::vector<Index> devices;
    for (const std::string_view part : partsOf(text, ',')) {
        devices.push_back(wholeNumberFrom(part, 0));
    }
    requireDeviceCount(std::ssize(devices));
    return devices;
}

ReadOptions::Presence presenceFrom(std::string_view text)
{
    if (text == "yes" || text == "no") {
        return text == "yes" ? ReadOptions::Presence::Present : ReadOptions::Presence::Absent;
    }
    if (text != "auto") {
        throw InputError(fmt::format("expected auto, yes or no, but found {}", excerpt(text)));
    }
    return ReadOptions::Presence::Detect;
}

char separatorFrom(std::string_view text)
{
    for (const auto& [name, separator] : separators) {
        if (text == name || text == std::string_view(&separator, 1)) {
            return separator;
        }
    }
    throw InputError(fmt::format("expected comma, semicolon, tab, space or bar, but found {}", excerpt(text)));
}

std::string separatorName(char separator)
{
    const auto* named = std::ranges::find(separators, separator, &NamedSeparator::second);
    return named == separators.end() ? std::string(1, separator) : std::string(named->first);
}

ConvSpec exampleFrom(std::string_view name)
{
    const auto examples = convExamples();
    const auto* example = std::ranges::find(examples, name, &ConvExample::name);
    if (example == examples.end()) {
        throw InputError(
            fmt::format("unknown example '{}': choose {} or {}", name, examples[0].name, examples[1].name));
    }
    return example->spec;
}

} // namespace spamm
