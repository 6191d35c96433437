#include "compute/lab/arguments/command_text.h"

#include "compute/lab/arguments/options.h"

#include <algorithm>

namespace spamm {
namespace {

std::string shellWord(const std::string& word)
{
    constexpr std::string_view harmless = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./:=,+-";
    if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) {
        return word;
    }
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    return quoted + '\'';
}

} // namespace

std::vector<std::string> argumentsOf(const Request& request)
{
    std::vector<std::string> words{request.study};
    for (const RequestOption& option : optionsOf(studyNamed(request.study))) {
        if (option.getAll) {
            std::ranges::copy(option.getAll(request), std::back_inserter(words));
            continue;
        }
        const RequestOption::Text text = option.get(request);
        const bool isNamed = option.name.starts_with('-');
        if (text && isNamed) {
            words.push_back(option.name);
        }
        if (text && (!isNamed || !option.value.empty())) {
            words.push_back(*text);
        }
    }
    return words;
}

std::string commandOf(const Request& request)
{
    std::string command = "spamm";
    for (const std::string& word : argumentsOf(request)) {
        command += ' ' + shellWord(word);
    }
    return command;
}

} // namespace spamm
